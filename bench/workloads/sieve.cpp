// Thunk entry and update: a stream of primes, each of which adds a filter to the stream after it.
#include "workloads/common.hpp"

namespace workloads {
namespace {

using thunkery::Code;
using thunkery::Frame;
using thunkery::Step;
using thunkery::Thunk;

struct Stream : Constructor<0, 1> {
  Int head;
  Value tail;
};

struct From : Thunk {
  Int i;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

struct Strike : Thunk {
  Int p;
  Value stream;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

/// `primes (strike p stream)`.
struct Primes : Thunk {
  Int p;
  Value stream;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

// The rest of `strike p stream` and of `primes stream`, once the stream has been evaluated.

struct StrikeFrame : Frame {
  Int p;
  static Code entry;
};

struct PrimesFrame : Frame {
  static Code entry;
};

/// Returns `head`, then a thunk for the rest of `stream` without the multiples of `p`.
template <class Rest>
[[gnu::always_inline]] inline Step yield(Mutator& mutator, Int head, Int p, Value stream) {
  auto room = reserve<Rest, Stream>(keeping(mutator, stream));
  const Value rest = room.template make<Rest>(p, stream);
  return return_value(mutator, room.template make<Stream>(head, rest));
}

[[gnu::always_inline]] inline Step strike(Mutator& mutator, Int p, Value stream) {
  for (stream = peek(stream); stream.is_evaluated(); stream = peek(stream)) {
    const auto [x, xs] = *stream.as<Stream>();
    if (x % p != 0) return yield<Strike>(mutator, x, p, xs);
    stream = xs;
  }
  return evaluate_for<StrikeFrame>(mutator, stream, p);
}

Step From::compute(Mutator& mutator) const {
  auto room = reserve<From, Stream>(mutator);
  return return_value(mutator, room.make<Stream>(i, room.make<From>(i + 1)));
}

[[gnu::always_inline]] inline Step Strike::compute(Mutator& mutator) const {
  return strike(mutator, p, stream);
}

Step Primes::compute(Mutator& mutator) const {
  Value kept = stream;
  push<PrimesFrame>(keeping(mutator, kept));
  return strike(mutator, p, kept);
}

THUNKERY_THUNK(From)
THUNKERY_THUNK(Strike)
THUNKERY_THUNK(Primes)

THUNKERY_ENTRY(StrikeFrame, mutator, stream) {
  return strike(mutator, pop<StrikeFrame>(mutator).p, stream);
}

THUNKERY_ENTRY(PrimesFrame, mutator, stream) {
  pop<PrimesFrame>(mutator);
  const auto [p, rest] = *stream.as<Stream>();
  return yield<Primes>(mutator, p, p, rest);
}

}  // namespace

Checksum sieve(Mutator& mutator, Size n) {
  Value primes =
      run(mutator, [&] { return evaluate_for<PrimesFrame>(mutator, make<From>(mutator, 2)); });
  for (Size i = 1; i < n; ++i) primes = force(mutator, primes.as<Stream>()->tail);
  return primes.as<Stream>()->head;
}

}  // namespace workloads

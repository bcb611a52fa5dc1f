// What random mutators on one heap do with each other's closures. Those are not in any model:
// each says itself what it should be.
#include <stdexcept>
#include <thread>

#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

/// The list from `n` down to 1, lazily.
struct Countdown : Thunk {
  Int n;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

struct Link : Constructor<> {
  Int n;
  Value rest;
};

Step Countdown::compute(Mutator& mutator) const {
  if (n == 0) return return_value(mutator, Value{});
  const Value rest = make<Countdown>(mutator, n - 1);
  return return_value(mutator, make<Link>(mutator, n, rest));
}
THUNKERY_THUNK(Countdown)

}  // namespace

void RandomMutator::call_out() {
  foreign_call(mutator_, [&] {
    if (exchange_ != nullptr) std::this_thread::yield();
    if (one_in(2)) return;
    const Callback callback{heap_};
    range(callback.mutator(), 1, 10);
  });
}

void RandomMutator::use_the_exchange() {
  if (exchange_ == nullptr) return call_out();
  const std::size_t index = below((*exchange_)->size());
  Value held = load((*exchange_)->at(index));
  if (one_in(4)) {
    const Value fresh = make<Countdown>(keeping(mutator_, held), static_cast<Int>(below(30)));
    if (one_in(2)) return store(mutator_, *exchange_, index, fresh);
    compare_and_swap(mutator_, *exchange_, index, held, fresh);
    return;
  }
  if (one_in(4)) return call_out();

  // Whichever thread evaluates a link, all must get the same one.
  for (Value link = force(keeping(mutator_, held), held); link.is_pointer();) {
    if (link != peek(held)) throw std::runtime_error{"a shared thunk has two values"};
    const Int n = link.as<Link>()->n;
    held = link.as<Link>()->rest;
    link = force(keeping(mutator_, held), held);
    if ((link.is_pointer() ? link.as<Link>()->n : 0) != n - 1)
      throw std::runtime_error{"a shared list differs"};
  }
}

}  // namespace thunkery::test

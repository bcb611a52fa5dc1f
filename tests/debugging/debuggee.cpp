// Stops with some of everything in its variables, for gdb to look at.
#include <csignal>
#include <cstdlib>
#include <thunkery/thunkery.hpp>

using namespace thunkery;  // NOLINT(google-build-using-namespace)

namespace {

struct Cons : Constructor<> {
  Int head;
  Ref<Cons> tail;
};

struct Later : Thunk {
  Value held;
  [[nodiscard]] Value compute(Mutator& /*mutator*/) const { return held; }
  static Code entry;
};
THUNKERY_THUNK(Later)

}  // namespace

int main() try {
  Heap heap{{.protect = true}};
  Mutator mutator{heap};
  [[maybe_unused]] const Value stale = make<Cons>(mutator, 0, Ref<Cons>{});
  const Root list{mutator, make<Cons>(mutator, 1, make<Cons>(mutator, -2, Ref<Cons>{}))};
  collect(mutator);
  const Handle text{heap, make_bytes(mutator, "hello")};
  [[maybe_unused]] const Value thunk = make<Later>(mutator, Value::integer(-7));
  [[maybe_unused]] const Value wild = Value::from_bits(0x122a8);
  [[maybe_unused]] const Info info = info_of<Later>();
  return std::raise(SIGTRAP);
} catch (const std::exception&) {
  return 1;
}

// An embedder's entry code still has its table before it when a fuzzer measures its coverage.
#include "thunkery/thunkery.hpp"

namespace thunkery::test {
namespace {

struct Add : Frame {
  Int addend;
  static Code entry;
};

THUNKERY_ENTRY(Add, mutator, value) {
  const Int addend = pop<Add>(mutator).addend;
  return return_value(mutator, Value::integer(value.as_integer() + addend));
}

// The linker would put a lone table and its code together by chance.
struct Negate : Frame {
  static Code entry;
};

THUNKERY_ENTRY(Negate, mutator, value) {
  pop<Negate>(mutator);
  return return_value(mutator, Value::integer(-value.as_integer()));
}

Int negated_sum() {
  Heap heap;
  Mutator mutator{heap};
  const Value sum = run(mutator, [&] {
    push<Negate>(mutator);
    push<Add>(mutator, 2);
    return return_value(mutator, Value::integer(1));
  });
  return sum.as_integer();
}

}  // namespace
}  // namespace thunkery::test

// NOLINTNEXTLINE(bugprone-exception-escape)
int main() { return thunkery::test::negated_sum() == -3 ? 0 : 1; }

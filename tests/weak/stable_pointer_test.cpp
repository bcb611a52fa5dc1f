#include <optional>
#include <stdexcept>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class StablePointerTest : public LazyTest {};
THUNKERY_PLAIN_AND_STRESSED(StablePointerTest);

TEST_P(StablePointerTest, ItsTokenKeepsTheValueUntilItIsFreed) {
  void* token = StablePointer{heap, cons(3)}.token();
  const Root weak{mutator, make_weak(mutator, StablePointer::from_token(token).get())};
  make_all_old();
  major();
  EXPECT_EQ(StablePointer::from_token(token).get().as<Cons>()->head, 3);
  StablePointer::from_token(token).free();
  major();
  EXPECT_FALSE(weak->key());
}

TEST(StablePointer, MisuseIsRefused) {
  Runtime runtime{""};
  const auto refused = throws<std::logic_error>("has been freed");
  for (const StablePointer pointer :
       {StablePointer{runtime.heap, runtime.cons(1)}, StablePointer{integer(1)}}) {
    pointer.free();
    EXPECT_THAT([&] { static_cast<void>(pointer.get()); }, refused);
    EXPECT_THAT([&] { pointer.free(); }, refused);
  }
  EXPECT_THAT([] { StablePointer::from_token(nullptr).free(); }, refused);
  EXPECT_THAT([&] { StablePointer{runtime.cons(1)}; },
              throws<std::invalid_argument>("needs its heap"));
}

TEST(StablePointer, OneThatIsNeverFreedEndsWithItsHeap) {
  std::optional<StablePointer> pointer;
  {
    Runtime runtime;
    pointer.emplace(runtime.heap, runtime.cons(1));
  }
  EXPECT_THROW(static_cast<void>(pointer->get()), std::logic_error);
}

}  // namespace
}  // namespace thunkery::test

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

TEST(Value, WidthsFollowTheVariant) {
  EXPECT_EQ(word_size, compact_words ? 4 : sizeof(void*));
  EXPECT_EQ(tag_bits, word_size == 8 ? 3 : 2);
  const int native_bits = word_size == 8 ? 61 : 30;
  const int integer_bits = odd_immediates ? static_cast<int>(8 * word_size) - 1 : native_bits;
  EXPECT_EQ(max_integer, (Int{1} << (integer_bits - 1)) - 1);
  EXPECT_EQ(min_integer, -max_integer - 1);
}

TEST(Value, IntegersRoundTripUpToTheirLimits) {
  for (const Int n : {min_integer, Int{-1}, Int{0}, Int{1}, Int{6}, max_integer}) {
    EXPECT_TRUE(Value::integer(n).is_immediate());
    EXPECT_EQ(Value::integer(n).as_integer(), n);
  }
  EXPECT_EQ(Value::integer(max_integer + 1).as_integer(), min_integer);
  EXPECT_EQ(Value{}, Value::integer(0));
}

TEST(Value, ImmediatesHaveTheDocumentedBits) {
  EXPECT_EQ(Value::integer(5).bits(), odd_immediates ? 11 : 5 * word_size + word_size - 1);
}

TEST(Value, ConstructorTagsCountFromOneAndThenSaturate) {
  const int last = static_cast<int>(Tag::last);
  EXPECT_EQ(last, odd_immediates ? word_size / 2 - 1 : word_size - 2);
  for (int index = 0; index < 10; ++index) {
    EXPECT_EQ(static_cast<int>(constructor_tag(static_cast<std::size_t>(index))),
              std::min(index + 1, last));
  }
}

TEST(Value, EveryTagLeavesAPointerAPointer) {
  Runtime runtime;
  const Closure* closure = runtime.cons(1).closure();
  for (int tag = 0; tag <= static_cast<int>(Tag::last); ++tag) {
    const Value value = Value::pointer(closure, static_cast<Tag>(tag));
    EXPECT_TRUE(value.is_pointer());
    EXPECT_EQ(value.tag(), static_cast<Tag>(tag));
    EXPECT_EQ(value.closure(), closure);
  }
}

TEST(Value, IdentityIgnoresTagsAndNothingElse) {
  Runtime runtime;
  const List list = runtime.cons(1);
  EXPECT_EQ(list, Value::pointer(list.closure(), Tag::unknown));
  EXPECT_NE(list, runtime.cons(1));
  EXPECT_NE(list, Value::from_bits(list.bits() | immediate_mask));
  EXPECT_NE(Value::integer(0), Value::integer(1));
}

}  // namespace
}  // namespace thunkery::test

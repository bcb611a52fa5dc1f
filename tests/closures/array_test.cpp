#include <algorithm>
#include <limits>
#include <stdexcept>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

class ArrayTest : public HeapTest {
 protected:
  Ref<Array> counting(std::size_t length) {
    const Ref<Array> array = make_array(mutator, length);
    for (std::size_t i = 0; i < length; ++i)
      store(mutator, array, i, Value::integer(static_cast<Int>(i)));
    return array;
  }

  static std::vector<Int> integers(Ref<Array> array) {
    std::vector<Int> all;
    for (const Value element : array->elements()) all.push_back(element.as_integer());
    return all;
  }
};

TEST_F(ArrayTest, EveryLengthAroundTheSizeClassesSurvives) {
  constexpr std::size_t block = detail::block_size / word_size;
  for (const std::size_t middle :
       {std::size_t{3}, std::size_t{32}, std::size_t{64}, block / 2, block, 64 * block}) {
    for (std::size_t length = middle - 3; length <= middle + 1; ++length) {
      const Root array{mutator, make_array(mutator, length, cons(7))};
      make_all_old();
      major();
      ASSERT_EQ(array->size(), length);
      for (const Value element : array->elements()) ASSERT_EQ(element.as<Cons>()->head, 7);
    }
  }
}

TEST_F(ArrayTest, CopyHandlesOverlapInBothDirections) {
  const Ref<Array> array = counting(6);
  copy(mutator, array, 2, array->elements().first(4));
  EXPECT_THAT(integers(array), testing::ElementsAre(0, 1, 0, 1, 2, 3));
  copy(mutator, array, 0, array->elements().last(5));
  EXPECT_THAT(integers(array), testing::ElementsAre(1, 0, 1, 2, 3, 3));
  fill(mutator, array, 1, 2, Value::integer(9));
  EXPECT_THAT(integers(array), testing::ElementsAre(1, 9, 9, 2, 3, 3));
}

TEST_F(ArrayTest, WritesOutOfRangeAreRefusedWhole) {
  const Ref<Array> array = counting(3);
  EXPECT_THAT([&] { store(mutator, array, 3, Value{}); },
              throws<std::out_of_range>("index 3 is outside an array of length 3"));
  EXPECT_THROW(static_cast<void>(array->at(3)), std::out_of_range);
  EXPECT_THROW(fill(mutator, array, 2, 2, Value{}), std::out_of_range);
  EXPECT_THROW(fill(mutator, array, 2, SIZE_MAX, Value{}), std::out_of_range);
  EXPECT_THROW(fill(mutator, array, 4, 0, Value{}), std::out_of_range);
  EXPECT_THROW(copy(mutator, array, 1, array->elements()), std::out_of_range);
  copy(mutator, array, 3, {});
  EXPECT_THAT(integers(array), testing::ElementsAre(0, 1, 2));
}

TEST_F(ArrayTest, RawArraysAreZeroedInReusedMemoryAndStayAligned) {
  allocate_garbage(3 * mib);
  for (const std::size_t length : {0U, 1U, 3U, 5000U}) {
    cons(0);
    const Root doubles{mutator, make_raw_array<double>(mutator, length)};
    EXPECT_THAT(doubles->elements(), testing::Each(0.0));
    std::fill_n(doubles->elements().data(), length, 0.25);
    make_all_old();
    EXPECT_EQ(address_of(doubles->elements().data()) % 8, 0U);
    EXPECT_EQ(doubles->size(), length);
    EXPECT_THAT(doubles->elements(), testing::Each(0.25));
  }
}

TEST(Bytes, CanBeMadeFromTextThatTheAllocationMoves) {
  Runtime runtime{"verify,stress"};
  const std::string text{"nul \0 and more", 14};
  const Ref<Bytes> first = make_bytes(runtime.mutator, text);
  EXPECT_EQ(view(make_bytes(runtime.mutator, view(first))), text);
}

TEST_F(ArrayTest, LengthsWhoseSizeWrapsAroundAreRefused) {
  constexpr std::size_t word_max = std::numeric_limits<Word>::max();
  const Root list{mutator, range(mutator, 1, 10)};
  for (const std::size_t length : {SIZE_MAX, SIZE_MAX - 1, SIZE_MAX / word_size + 1,
                                   SIZE_MAX / 8 + 2, word_max, word_max / word_size + 1}) {
    EXPECT_THAT([&] { make_array(mutator, length); },
                throws<std::length_error>(std::to_string(length)));
    EXPECT_THROW(make_raw_array<double>(mutator, length), std::length_error);
  }
  EXPECT_THROW(make_raw_array<char>(mutator, SIZE_MAX - 3), std::length_error);
  EXPECT_THROW(make_raw_array<char>(mutator, max_array_bytes + 1), std::length_error);
  EXPECT_EQ(statistics().collections(), 0U);
  EXPECT_EQ(sum(list), 55);
}

TEST_F(ArrayTest, ALengthThatNoMachineCouldHoldIsExhaustion) {
  if (word_size < 8) GTEST_SKIP() << "every allowed length may fit";
  EXPECT_THAT([&] { make_raw_array<char>(mutator, max_array_bytes); },
              throws<HeapExhausted>("under the default max-heap"));
  // A request that was refused must not count as live data, or majors would never come.
  for (int i = 0; i < 20'000; ++i) make_raw_array<char>(mutator, 10'000, Placement::pinned);
  EXPECT_LE(statistics().peak_footprint_bytes, 32 * mib);
}

TEST_F(ArrayTest, ANewLargeArrayInReusedMemoryHoldsNoGarbage) {
  constexpr std::size_t length = 20'000;
  const Address first_use = make_array(mutator, length, cons(1)).address();
  minor();
  cons(0);
  const Root array{mutator, make_array(mutator, length)};
  ASSERT_EQ(array.get().address(), first_use);
  for (std::size_t i = 0; i < length; i += 1000) {
    const List element = cons(static_cast<Int>(i));
    store(mutator, array, i, element);
    EXPECT_LE(growth_of(&Statistics::copied_bytes, [&] { minor(); }), 2 * cons_bytes);
  }
  for (std::size_t i = 0; i < length; ++i) {
    ASSERT_EQ(sum(array->at(i).as<Cons>()), i % 1000 == 0 ? i : 0);
  }
}

}  // namespace
}  // namespace thunkery::test

#include <algorithm>
#include <stdexcept>

#include "tests/support/corruption.hpp"

namespace thunkery::test {
namespace {

class BlankTest : public CorruptionTest {
 protected:
  const Info pair = make_table({.name = "Pair", .layout = PointersFirst{.values = 2}});
  const Info row = make_table({.name = "Row", .layout = ValuesWithLength{}});
};

TEST_F(BlankTest, FieldsOfAnySizeAreWrittenWithoutTheBarrier) {
  for (const std::size_t size : {2U, 100U, 50'000U}) {
    Value element = cons(7);
    const Blank blank = make_blank(keeping(mutator, element), size == 2 ? pair : row, size);
    std::fill_n(blank.fields, size, element);
    const Root closure{mutator, blank.closure->value()};
    make_all_old();
    EXPECT_EQ(closure.get().closure()->field_count(), size);
    EXPECT_EQ(field(closure, size - 1).as<Cons>()->head, 7);
  }
}

TEST_F(BlankTest, BytesArePaddedWithZeros) {
  const Blank blank = make_blank(mutator, info_of<Bytes>(), word_size + 1);
  EXPECT_EQ(blank.closure->length(), word_size + 1);
  EXPECT_EQ(blank.closure->raw_fields()[1], 0U);
}

TEST_F(BlankTest, BothWaysAlignDoubles) {
  constexpr std::size_t words = sizeof(double) / word_size;
  const Info real = make_table(
      {.name = "Real", .layout = PointersFirst{.raw_words = words}, .alignment = Alignment::odd});
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(address_of(make_blank(mutator, real, words).fields) % 8, 0U);
    EXPECT_EQ(address_of(try_make_blank(mutator, real, words).value().fields) % 8, 0U);
    cons(0);
  }
}

TEST_F(BlankTest, TryingGivesUpInsteadOfCollecting) {
  const Root kept{mutator, cons(1)};
  const std::uint64_t collections = statistics().collections();
  std::size_t made = 0;
  for (; const auto blank = try_make_blank(mutator, pair, 2); ++made) {
    std::fill_n(blank->fields, 2, kept.get());
  }
  EXPECT_GT(made, 0U);
  EXPECT_EQ(statistics().collections(), collections);
}

TEST_F(BlankTest, TheVerifierNamesAFieldThatWasNotWritten) {
  const Blank blank = make_blank(mutator, pair, 2);
  const Word left_as_it_was = blank.fields[1].bits();
  std::fill_n(blank.fields, 2, Value{});
  const Root closure{mutator, blank.closure->value()};
  expect_report(Invariant::uninitialised_field, &blank.fields[1], left_as_it_was);
}

TEST_F(BlankTest, AWrongSizeOrKindIsRefused) {
  EXPECT_THAT([&] { make_blank(mutator, pair, 3); },
              throws<std::invalid_argument>("Pair has 2 payload words, not 3"));
  EXPECT_THAT([&] { make_blank(mutator, info_of<Ephemeron>(), 4); },
              throws<std::invalid_argument>("is neither"));
}

}  // namespace
}  // namespace thunkery::test

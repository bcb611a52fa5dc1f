#include <array>
#include <cstring>
#include <span>
#include <stdexcept>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

class RuntimeTableTest : public HeapTest {
 protected:
  /// Fills a fixed layout with numbered lists and raw words, and checks it after collections.
  void round_trip(Info info, const std::vector<bool>& holds_value) {
    std::vector<Value> values;
    std::vector<Word> raw;
    const ExternalRoots roots{heap, "values", [&](RootVisitor& visit) { visit(values); }};
    for (std::size_t i = 0; i < holds_value.size(); ++i) {
      const List list = cons(static_cast<Int>(i));
      holds_value[i] ? values.push_back(list) : raw.push_back(static_cast<Word>(8 * i));
    }
    const Root closure{mutator, make_closure(mutator, info, values, std::as_bytes(std::span{raw}))};
    values.clear();
    make_all_old();
    major();
    for (std::size_t i = 0; i < holds_value.size(); ++i) {
      if (holds_value[i]) {
        ASSERT_EQ(field(closure, i).as<Cons>()->head, i);
      } else {
        ASSERT_EQ(closure.get().closure()->raw_fields()[i], 8 * i);
        ASSERT_FALSE(closure.get().closure()->holds_value(i));
      }
    }
  }
};

constexpr std::array<std::size_t, 11> sizes{0, 1, 2, 3, 4, 31, 32, 33, 64, 100, 9000};

TEST_F(RuntimeTableTest, PointersFirstOfAnySize) {
  for (const std::size_t values : sizes) {
    for (const std::size_t raw_words : {0U, 2U}) {
      std::vector<bool> holds_value(values, true);
      holds_value.resize(values + raw_words, false);
      round_trip(make_table({.name = "Record", .layout = PointersFirst{values, raw_words}}),
                 holds_value);
    }
  }
}

TEST_F(RuntimeTableTest, BitmapsOfAnySize) {
  for (const std::size_t words : sizes) {
    std::vector<bool> holds_value(words);
    for (std::size_t i = 0; i < words; ++i) holds_value[i] = i % 3 != 1;
    round_trip(make_table({.name = "Mixed", .layout = Bitmap{holds_value}}), holds_value);
  }
}

TEST(RuntimeTable, LayoutsWithALengthKeepTheirArgumentsAlive) {
  Runtime runtime{"verify,stress"};
  const Info block = make_table({.name = "Block", .layout = ValuesWithLength{}, .index = 300});
  const Info text = make_table({.name = "Text", .layout = BytesWithLength{}});
  std::array fields{Value{},
                    make_closure(runtime.mutator, text, {}, std::as_bytes(std::span{"hi"}))};
  const Value closure = make_closure(runtime.mutator, block, fields);

  EXPECT_EQ(closure.tag(), Tag::last);
  EXPECT_EQ(constructor_index(closure), 300U);
  EXPECT_EQ(closure.closure()->length(), 2U);
  EXPECT_EQ(field(closure, 1), fields[1]);
  EXPECT_EQ(fields[1].closure()->length(), 3U);
  EXPECT_EQ(std::memcmp(fields[1].closure()->raw_fields(), "hi", 3), 0);
}

TEST_F(RuntimeTableTest, TheNameIsCopied) {
  std::string name = "Temporary";
  const Info info = make_table({.name = name, .layout = PointersFirst{}});
  name.assign(100, 'x');
  EXPECT_EQ(info->name(), "Temporary");
  EXPECT_TRUE(looks_like_info_ptr(info.header()));
}

TEST_F(RuntimeTableTest, AlignmentIsHonoured) {
  const Info info = make_table(
      {.name = "Float", .layout = PointersFirst{0, 8 / word_size}, .alignment = Alignment::odd});
  const std::array number{1.5};
  for (int i = 0; i < 4; ++i) {
    cons(0);
    const Value boxed = make_closure(mutator, info, {}, std::as_bytes(std::span{number}));
    EXPECT_EQ(address_of(boxed.closure()->raw_fields()) % 8, 0U);
  }
}

TEST_F(RuntimeTableTest, StoreFieldGoesThroughTheBarrier) {
  std::array<Value, 2> fields;
  const Info info = make_table({.name = "Two", .layout = PointersFirst{2}});
  const Root closure{mutator, make_closure(mutator, info, fields, {}, Placement::pinned)};
  const List young = cons(4);
  store_field(mutator, closure, 1, young);
  minor();
  EXPECT_EQ(field(closure, 1).as<Cons>()->head, 4);
}

TEST_F(RuntimeTableTest, MisuseIsNamed) {
  const Info info = make_table({.name = "Two", .layout = PointersFirst{2, 1}});
  std::array<Value, 3> three;
  EXPECT_THAT([&] { make_closure(mutator, info, three); },
              throws<std::invalid_argument>("Two takes 2 values"));
  EXPECT_THAT([&] { field(cons(1), 0); }, throws<std::out_of_range>("Cons has no field 0"));
  EXPECT_THROW(field(cons(1), 2), std::out_of_range);
  EXPECT_THROW(field(Value{}, 0), std::out_of_range);
  EXPECT_THROW(make_closure(mutator, info_of<detail::RootFrame>(), std::span{three}.first(1)),
               std::invalid_argument);

  const Closure* in_heap = make_array(mutator, 1).closure();
  EXPECT_THAT(
      [&] {
        make_closure(mutator, info_of<Cell>(), {in_heap->fields(), 1});
      },
      throws<std::invalid_argument>("lies in a heap"));
}

TEST(RuntimeTable, LimitsAreRefused) {
  EXPECT_EQ(make_table({.name = "Widest", .layout = PointersFirst{65'534}})->payload_words, 65'534);
  EXPECT_THAT(
      [] {
        make_table({.name = "Wide", .layout = PointersFirst{65'534, 1}});
      },
      throws<std::invalid_argument>("Wide has more than 65534"));
  EXPECT_THROW(make_table({.name = "Wrap", .layout = PointersFirst{2, SIZE_MAX}}),
               std::invalid_argument);
  EXPECT_THROW(make_table({.name = "Late", .layout = PointersFirst{}, .index = 65'536}),
               std::invalid_argument);
}

}  // namespace
}  // namespace thunkery::test

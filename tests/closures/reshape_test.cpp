#include <stdexcept>
#include <vector>

#include "tests/support/corruption.hpp"

namespace thunkery::test {
namespace {

class ReshapeTest : public CorruptionTest {
 protected:
  static Info changeable(std::size_t index, PointersFirst layout) {
    return make_table({.name = "Changeable", .layout = layout, .index = index, .changeable = true});
  }
  Value record(Info info) {
    std::vector<Value> values(info->payload_words);
    return make_closure(mutator, info, values);
  }
  void expect_refusal(Value closure, Info info, const char* reason) {
    EXPECT_THAT([&] { change_constructor(mutator, closure, info); },
                throws<std::invalid_argument>(reason));
  }
};

TEST_F(ReshapeTest, EveryPointerSeesTheNewConstructor) {
  const Root closure{mutator, record(changeable(0, {.values = 2}))};
  const Root holder{mutator, make<Cell>(mutator, closure)};
  for (std::size_t index = 1; index < 4; ++index) {
    change_constructor(mutator, closure, changeable(index, {.values = 2}));
    EXPECT_EQ(constructor_index(holder->value), index);
    minor();
    EXPECT_EQ(holder->value.bits(), closure.get().bits());
  }
}

TEST_F(ReshapeTest, FieldsThatAreCutOffKeepNothingAlive) {
  const Root closure{mutator, record(changeable(0, {.values = 40}))};
  make_all_old();
  const Value young = cons(1);
  store_field(mutator, closure, 39, young);
  const Root weak{mutator, make_weak(mutator, young)};

  change_constructor(mutator, closure, changeable(1, {.values = 1}));
  EXPECT_EQ(growth_of(&Statistics::remembered_slots_scanned, [&] { minor(); }), 0U);
  EXPECT_FALSE(weak->key());
}

TEST_F(ReshapeTest, ArraysOfAnySizeAndAgeShrink) {
  for (const std::size_t length : {10U, 1000U, 100'000U}) {
    for (const std::size_t new_length : {std::size_t{1}, length / 2, length}) {
      for (const int age : {0, 1, 2}) {
        const Root array{mutator, make_array(mutator, length)};
        for (int i = 0; i < age; ++i) minor();
        const Value young = cons(5);
        fill(mutator, array, 0, length, young);
        shrink(mutator, array, new_length);
        minor();
        major();
        ASSERT_EQ(array->size(), new_length);
        ASSERT_EQ(array->at(new_length - 1).as<Cons>()->head, 5);
      }
    }
  }
}

TEST_F(ReshapeTest, TheRoomThatIsCutOffIsFreed) {
  const Root array{mutator, make_array(mutator, 1000)};
  major();
  const std::uint64_t before = live_bytes();
  shrink(mutator, array, 0);
  major();
  EXPECT_EQ(before - live_bytes(), 1000 * word_size);
}

TEST_F(ReshapeTest, LargeBuffersThatAreCutDownHoldAboutWhatIsLive) {
  constexpr std::size_t count = 500;
  for (const std::size_t length : {std::size_t{100}, 40 * kib}) {
    const Root buffers{mutator, make_array(mutator, count)};
    for (std::size_t i = 0; i < count; ++i) {
      const Ref<Bytes> buffer = make_raw_array<char>(mutator, 256 * kib);
      buffer->at(length - 1) = static_cast<char>(i % 100);
      store(mutator, buffers, i, buffer);
    }
    for (const Value buffer : buffers->elements()) shrink(mutator, buffer, length);
    collect(mutator, Collection::shrinking);
    EXPECT_LT(live_bytes(), count * (length + 64));
    EXPECT_LT(statistics().footprint_bytes, 2 * count * length + 8 * mib);
    for (std::size_t i = 0; i < count; ++i)
      ASSERT_EQ(buffers->at(i).as<Bytes>()->at(length - 1), static_cast<char>(i % 100));
  }
}

TEST_F(ReshapeTest, ALargeClosureThatWasAllocatedPinnedStaysPutWhenItIsCutDown) {
  const Root buffer{mutator, make_raw_array<char>(mutator, 256 * kib, Placement::pinned)};
  const Value before = buffer;
  shrink(mutator, buffer, 100);
  for (int i = 0; i < 2; ++i) collect(mutator, Collection::shrinking);
  EXPECT_EQ(buffer.get(), before);
  EXPECT_LT(live_bytes(), kib);
}

TEST_F(ReshapeTest, ShrunkBytesArePaddedWithZeros) {
  const Root bytes{mutator, make_bytes(mutator, "a long line of text")};
  shrink(mutator, bytes, 1);
  major();
  EXPECT_EQ(view(bytes), "a");
  EXPECT_EQ(bytes.get().closure()->raw_fields()[0],
            make_bytes(mutator, "a").closure()->raw_fields()[0]);
}

TEST_F(ReshapeTest, TheVerifierNamesAWriteAtTheOldEnd) {
  for (const std::size_t length : {10U, 100'000U}) {
    const Root array{mutator, make_array(mutator, length)};
    const Value* cut_off = &array->elements()[length / 2];
    shrink(mutator, array, length / 2);
    EXPECT_EQ(expect_report(Invariant::write_past_end, cut_off, Value::integer(5).bits()).closure,
              array.get().address());
  }
}

TEST_F(ReshapeTest, TheVerifierNamesAConstructorThatWasChangedByHand) {
  const auto exact = [](std::size_t index) {
    return make_table({.name = "Exact", .layout = PointersFirst{.values = 1}, .index = index});
  };
  const Root holder{mutator, make<Cell>(mutator, record(exact(0)))};
  expect_report(Invariant::wrong_constructor_tag, holder->value.closure(), exact(1).header(),
                &holder->value);
}

TEST_F(ReshapeTest, AChangeThatWouldCorruptTheHeapIsRefused) {
  const Value pair = record(changeable(0, {.values = 2}));
  expect_refusal(pair, changeable(1, {.values = 3}), "not the start of its own");
  expect_refusal(pair, changeable(1, {.values = 1, .raw_words = 1}), "not the start of its own");
  expect_refusal(pair,
                 make_table({.name = "Row", .layout = ValuesWithLength{}, .changeable = true}),
                 "not the start of its own");
  expect_refusal(pair, make_table({.name = "Exact", .layout = PointersFirst{2}}), "wrong tag");
  expect_refusal(pair, info_of<Cell>(), "both must be constructors");
  expect_refusal(Value{}, changeable(1, {.values = 2}), "an immediate cannot become");
  EXPECT_THAT(
      [&] { change_constructor(mutator, make_static_copy(*pair.closure()), changeable(1, {})); },
      throws<std::logic_error>("static"));
}

TEST_F(ReshapeTest, OnlyWhatIsLongEnoughShrinks) {
  EXPECT_THROW(shrink(mutator, make_array(mutator, 2), 3), std::out_of_range);
  EXPECT_THAT([&] { shrink(mutator, cons(1), 1); }, throws<std::invalid_argument>("has no length"));
  EXPECT_THAT([&] { shrink(mutator, make_static_bytes("text"), 1); },
              throws<std::logic_error>("static"));
}

}  // namespace
}  // namespace thunkery::test

#include <array>
#include <functional>
#include <utility>

#include "gc/heap_core.hpp"
#include "gc/memory/chunk_map.hpp"
#include "tests/support/corruption.hpp"

namespace thunkery::test {
namespace {

class InvariantTest : public CorruptionTest {
 protected:
  /// The same word is reported wherever a value can be.
  void expect_everywhere(Invariant invariant, const std::function<Word()>& bad_word) {
    std::array<Value, 2> registers;
    const ExternalRoots roots{heap, "my \"registers\"\n", registers};
    const Root old{mutator, make_array(mutator, 100'000)};
    make_all_old();
    const Word bad = bad_word();
    const Root young{mutator, cons(0)};

    const Violation in_field = expect_report(invariant, &young->tail, bad);
    EXPECT_EQ(in_field.closure, young.get().address());
    EXPECT_EQ(in_field.slot, address_of(&young->tail));
    EXPECT_EQ(in_field.word, bad);
    EXPECT_THAT(in_field.place, HasSubstr("field 1 of Cons"));
    EXPECT_THAT(expect_report(invariant, &old->at(99'999), bad).place,
                HasSubstr("field 99999 of Array"));
    EXPECT_THAT(expect_report(invariant, &registers[1], bad).place,
                HasSubstr(R"(root 1 of "my \"registers\"\n")"));
    EXPECT_THAT(expect_report(invariant, top_root(), bad).place, HasSubstr("frame RootFrame"));
  }

  const Value* top_root() { return pointer_to<Closure>(mutator.registers().sp)->fields(); }
  static const Word* header_of(Value value) { return pointer_to<Word>(value.address()); }
};

TEST_F(InvariantTest, NullPointer) {
  expect_everywhere(Invariant::null_pointer, [] { return Word{0}; });
}

TEST_F(InvariantTest, WildPointer) {
  expect_everywhere(Invariant::wild_pointer, [] { return Word{0x122a8}; });
}

TEST_F(InvariantTest, StalePointer) {
  expect_everywhere(Invariant::stale_pointer, [&] {
    allocate_garbage(100 * kib);
    const List unrooted = cons(1);
    minor();
    return unrooted.bits();
  });
}

TEST_F(InvariantTest, APointerIntoAHoleIsStale) {
  const Root kept{mutator, make_pinned<Cell>(mutator, Value{})};
  const Value dead = make_pinned<Cell>(mutator, Value{});
  major();
  expect_report(Invariant::stale_pointer, &kept->value, dead.bits());
}

TEST_F(InvariantTest, InteriorPointer) {
  expect_everywhere(Invariant::interior_pointer,
                    [&] { return static_cast<Word>(cons(1).bits() + word_size); });
  const Root large{mutator, make_array(mutator, 100'000)};
  EXPECT_THAT(
      expect_report(Invariant::interior_pointer, top_root(), large.get().bits() + 65'536).problem,
      HasSubstr("65536 bytes into the Array"));
}

TEST_F(InvariantTest, ForeignPointer) {
  Runtime other;
  expect_everywhere(Invariant::foreign_pointer, [&] { return other.cons(1).bits(); });
}

TEST_F(InvariantTest, WrongTag) {
  if (Tag::last == constructor_tag(0)) GTEST_SKIP() << "there is only one tag";
  expect_everywhere(Invariant::wrong_constructor_tag, [&] {
    return Value::pointer(make_pinned<Cons>(mutator, 1, List{}).closure(), Tag::last).bits();
  });
  expect_everywhere(Invariant::wrong_constructor_tag, [] {
    return Value::pointer(make_static<Cons>(1, List{}).closure(), Tag::last).bits();
  });
}

TEST_F(InvariantTest, OnlyARefFieldMustHaveItsTag) {
  const Value untagged = Value::pointer(cons(1).closure(), Tag::unknown);
  make<Cell>(mutator, untagged);
  expect_report(Invariant::missing_tag, &cons(2)->tail, untagged.bits());
}

TEST_F(InvariantTest, ARawMemcpyIntoAnOldArrayIsAMissedBarrierAtThatSlot) {
  for (const std::size_t length : {10U, 1'000'000U}) {
    const Root array{mutator, make_array(mutator, length)};
    make_all_old();
    const List young = cons(1);
    store(mutator, array, length - 2, young);  // a dirty card must not hide its neighbour
    const Violation found =
        expect_report(Invariant::missed_array_barrier, &array->at(length - 1), young.bits());
    EXPECT_EQ(found.slot, address_of(&array->at(length - 1)));
    EXPECT_THAT(to_string(found),
                AllOf(HasSubstr("field " + std::to_string(length - 1) + " of Array"),
                      HasSubstr("young Cons"), HasSubstr("use store()")));
  }
}

TEST_F(InvariantTest, ARawWriteIntoACleanStackSegmentIsAMissedBarrier) {
  const Root<> deep{mutator};
  const Value* slot = top_root();
  run(mutator, [&] {
    for (int i = 0; i < 10'000; ++i) push<Padding>(mutator);
    minor();
    expect_report(Invariant::missed_root_barrier, slot, cons(1).bits());
    return return_value(mutator, Value{});
  });
}

TEST_F(InvariantTest, InvalidHeader) {
  cons(1);
  const Root victim{mutator, cons(2)};
  const Root after{mutator, cons(3)};
  const Violation found = expect_report(Invariant::invalid_info_table, header_of(victim), 0x122a8);
  EXPECT_EQ(found.closure, victim.get().address());
  EXPECT_THAT(found.place, HasSubstr("just after Cons"));
  expect_report(Invariant::invalid_info_table, header_of(victim), 0);
  expect_report(Invariant::invalid_info_table, header_of(victim), info_of<Padding>().header());
  expect_report(Invariant::invalid_info_table, top_root() - 1, info_of<Cell>().header());
  expect_report(Invariant::invalid_info_table, header_of(make_static<Cons>(1, List{})), 64);
}

TEST_F(InvariantTest, ForwardingHeader) {
  const Root victim{mutator, cons(1)};
  expect_report(Invariant::forwarding_header, header_of(victim),
                static_cast<Word>(cons(2).address() + 1));
}

TEST_F(InvariantTest, UnregisteredInfoTable) {
  static constexpr detail::DataTable emitted{{.name = "Emitted"},
                                             {.payload_words = 2, .tag = Tag{1}}};
  if (address_of(emitted.end()) > std::numeric_limits<Word>::max()) GTEST_SKIP() << "out of reach";
  const Root victim{mutator, cons(1)};
  EXPECT_THAT(expect_report(Invariant::unregistered_info_table, header_of(victim),
                            static_cast<Word>(address_of(emitted.end())))
                  .problem,
              HasSubstr("Emitted"));
}

TEST_F(InvariantTest, WritePastEnd) {
  const auto expect_blamed = [&](Value closure) {
    const Word* end = header_of(closure) + closure.closure()->size_in_words();
    const Violation found = expect_report(Invariant::write_past_end, end, integer(5).bits());
    EXPECT_EQ(found.closure, closure.address());
    EXPECT_EQ(found.slot, address_of(end));
  };
  const Value array = make_array(mutator, 3);
  const Value fixed = cons(1);
  const Value newest = cons(2);
  for (const Value closure : {array, fixed, newest}) expect_blamed(closure);
  const Root large{mutator, make_array(mutator, 10'001)};
  expect_blamed(large);
  major();
  expect_blamed(large);
}

TEST_F(InvariantTest, AnOverflowIntoAStacksBlockIsBlamedAndNotFollowed) {
  std::vector<Handle<>> arrays;
  const auto fill_a_block = [&](Mutator& filler) {
    const std::size_t length = gc::block_size - (word_size == 8 ? 2 : 3) * word_size;
    return arrays.emplace_back(heap, make_raw_array<char>(filler, length)).get();
  };
  // The blocks before the first mutator's stack may stay free, as the reserve.
  while (arrays.size() < gc::blocks_per_chunk) fill_a_block(mutator);
  const ForeignCall outside{mutator};
  Mutator second{heap};
  const Address stack = gc::block_of(second.registers().sp).start;
  while (gc::block_of(fill_a_block(second).bits()).end() != stack) ASSERT_LT(arrays.size(), 200U);
  if (word_size == 8) {
    EXPECT_EQ(expect_report(Invariant::write_past_end, pointer_to<Word>(stack), 42).closure,
              arrays.back().get().address());
  }
  // Whichever word of the records is hit, the verifier returns.
  int noticed = 0;
  for (Word& word : std::span{pointer_to<Word>(stack),
                              (sizeof(gc::StackCore) + sizeof(gc::StackSegment)) / word_size}) {
    const Word good = std::exchange(word, 0x100);
    noticed += verify(heap).empty() ? 0 : 1;
    word = good;
  }
  EXPECT_GE(noticed, 8);
}

TEST_F(InvariantTest, UninitialisedField) {
  for (const Placement placement : {Placement::movable, Placement::pinned}) {
    const Address room = detail::claim(keeping(mutator), cons_bytes, placement);
    Value& tail = Closure::create(room, info_of<Cons>())->fields()[1];
    const Violation found = expect_report(Invariant::uninitialised_field, &tail, tail.bits());
    EXPECT_EQ(found.closure, room);
    EXPECT_EQ(found.slot, address_of(&tail));
    tail = {};
  }
}

TEST_F(InvariantTest, MisalignedPointer) {
  if (Tag::last == Tag{1}) GTEST_SKIP() << "there is only one tag";
  expect_everywhere(Invariant::misaligned_pointer, [&] {
    return Value::pointer(make_array(mutator, 1, {}, Placement::pinned).closure(), Tag{1}).bits();
  });
}

TEST_F(InvariantTest, MissedFieldBarrier) {
  const Root cell{mutator, make<Cell>(mutator, Value{})};
  make_all_old();
  expect_report(Invariant::missed_field_barrier, &cell->value, cons(1).bits());
}

TEST_F(InvariantTest, FrameLayout) {
  run(mutator, [&] {
    push<Holding>(mutator, Value{});
    push<Holding>(mutator, Value{});
    const Address frame = mutator.registers().sp;
    EXPECT_EQ(expect_report(Invariant::frame_layout, top_root(), 1000).closure, frame);
    EXPECT_EQ(expect_report(Invariant::frame_layout, top_root() - 1, info_of<Padding>().header(),
                            top_root())
                  .closure,
              frame);
    return give({});
  });
}

TEST_F(InvariantTest, ClosureOverrun) {
  for (const std::size_t length : {4U, 100'000U}) {
    const Root array{mutator, make_array(mutator, length)};
    for (const Word bad : {static_cast<Word>(length + 10'000), ~Word{0}, ~Word{0} / 2}) {
      expect_report(Invariant::closure_overrun, header_of(array) + 1, bad, header_of(array));
    }
  }
}

TEST_F(InvariantTest, MisalignedClosure) {
  if (word_size == 8) GTEST_SKIP() << "every word is aligned";
  const Info plain = make_table({.name = "Plain", .layout = PointersFirst{0, 2}});
  const std::array<Word, 2> raw{};
  const Root victim{mutator, make_closure(mutator, plain, {}, std::as_bytes(std::span{raw}))};
  expect_report(Invariant::misaligned_closure, header_of(victim), info_of<Double>().header());
}

TEST_F(InvariantTest, StaticsAreCheckedToo) {
  const List constant = make_static<Cons>(1000, List{});
  expect_report(Invariant::static_points_into_heap, &constant->tail, cons(1).bits());
  expect_report(Invariant::wild_pointer, &constant->tail, 0x122a8);
  expect_report(Invariant::closure_overrun, header_of(constant), info_of<Array>().header());
  const Value array = make_static_copy(*make_array(mutator, 2).closure());
  expect_report(Invariant::closure_overrun, header_of(array) + 1, 1U << 28U, header_of(array));
}

TEST_F(InvariantTest, HandlesAndKeptValuesAreCheckedToo) {
  {
    const Handle<> handle{heap, Value::from_bits(0)};
    EXPECT_THAT(violations(), AllOf(HasSubstr("null-pointer"), HasSubstr("\"handles")));
  }
  std::array kept{Value::from_bits(0)};
  const detail::KeepAlive keep{mutator.registers(), kept};
  EXPECT_THAT(violations(), HasSubstr("kept by the current call"));
}

TEST_F(InvariantTest, BlockAccounting) {
  const Root list{mutator, cons(1)};
  minor();
  gc::Block& block = gc::block_of(list.get().address());
  const auto expect_noticed = [&](auto& field, auto wrong) {
    const auto right = std::exchange(field, wrong);
    EXPECT_THAT(violations(), HasSubstr("block-accounting"));
    field = right;
  };
  expect_noticed(block.occupied_words, std::uint16_t{1});
  expect_noticed(block.use, gc::BlockUse::stack);
  expect_noticed(block.cards, std::uint64_t{1});
  expect_noticed(block.chunk->free_blocks, UINT64_MAX);
  expect_noticed(gc::state_of(block.start), gc::BlockState::old);
  expect_noticed(heap.core().generations.aged, gc::BlockList{});
}

TEST_F(InvariantTest, ReportsStopAtAHundred) {
  const Root array{mutator, make_array(mutator, 5000, Value::from_bits(0))};
  EXPECT_EQ(verify(heap).size(), 100U);
  fill(mutator, array, 0, 5000, Value{});
}

}  // namespace
}  // namespace thunkery::test

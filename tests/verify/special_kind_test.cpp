#include <utility>

#include "gc/heap_core.hpp"
#include "tests/support/corruption.hpp"

namespace thunkery::test {
namespace {

class SpecialKindTest : public CorruptionTest {
 protected:
  static const Value* word_of(Value closure, std::size_t word) {
    return pointer_to<Value>(closure.address()) + word;
  }
  static const Value* state_of(Value thunk) { return word_of(thunk, 1); }

  static const Value* last_slot_of(const Closure& closure) {
    const Value* last = nullptr;
    closure.for_each_slot([&](const Value& slot) { last = std::max(last, &slot); });
    return last;
  }

  /// A stack that is suspended with a list in its top frame, and `thunk` under evaluation.
  Ref<Stack> suspended_in(Root<>& thunk) {
    thunk = stepping([&](Value /*held*/) {
      push_then({}, cons(1));
      return suspend(mutator, Value{});
    });
    const Root owner{mutator, stack([&](Value value) { return evaluate(mutator, value); })};
    resume(mutator, owner, thunk);
    return owner;
  }
};

TEST_F(SpecialKindTest, AThunksFieldsAndResultAreSlots) {
  const Root thunk{mutator, delay(Value{})};
  expect_report(Invariant::null_pointer, last_slot_of(*thunk.get().closure()), 0);
  expect_report(Invariant::wild_pointer, state_of(thunk), 0x122a8);
  make_all_old();
  expect_report(Invariant::missed_update_barrier, state_of(thunk), cons(1).bits());
}

TEST_F(SpecialKindTest, AThunkHasNoTagAndAFunctionItsArity) {
  const Root cell{mutator, make<Cell>(mutator, Value{})};
  expect_report(Invariant::tagged_thunk, &cell->value,
                Value::pointer(delay(Value{}).closure(), Tag::last).bits());
  expect_report(Invariant::wrong_arity_tag, &cell->value,
                Value::pointer(function(1, {}).closure(), Tag{1}).bits());
}

TEST_F(SpecialKindTest, BlackholeOwner) {
  Root<> thunk{mutator};
  const Root owner{mutator, suspended_in(thunk)};
  const Root bystander{mutator, delay(Value{})};
  EXPECT_THAT(
      expect_report(Invariant::blackhole_owner, state_of(bystander), state_of(thunk)->bits())
          .problem,
      HasSubstr("no stack there has a frame"));
  gc::FramePosition update = owner->core->top();
  update.advance();
  EXPECT_THAT(
      expect_report(Invariant::blackhole_owner, state_of(thunk), 0, update.frame().fields()).place,
      HasSubstr("frame UpdateFrame"));
}

TEST_F(SpecialKindTest, IndirectionCycle) {
  const Root thunk{mutator, delay(Value{})};
  expect_report(Invariant::indirection_cycle, state_of(thunk), thunk.get().bits());
}

TEST_F(SpecialKindTest, ASuspendedStacksFramesAreChecked) {
  Root<> thunk{mutator};
  const Root owner{mutator, suspended_in(thunk)};
  const Value* slot = last_slot_of(owner->core->top().frame());
  expect_report(Invariant::frame_layout, slot, 0);
  make_all_old();
  expect_report(Invariant::missed_root_barrier, slot, cons(1).bits());
}

TEST_F(SpecialKindTest, AnArgumentFrameMustFitItsSegment) {
  run(mutator, [&] {
    const Step step =
        call(mutator,
             function(1, [&](std::span<Value> given, Value /*held*/) { return give(given[0]); }),
             Value{});
    expect_report(Invariant::closure_overrun, pointer_to<Word>(mutator.registers().sp) + 1, 100'000,
                  pointer_to<Word>(mutator.registers().sp));
    return step;
  });
}

TEST_F(SpecialKindTest, InvalidPartialApplication) {
  const Root partial{mutator, apply(mutator, function(2, {}), Value{})};
  expect_report(Invariant::invalid_partial_application, word_of(partial, 2), cons(1).bits());
  EXPECT_THAT(expect_report(Invariant::invalid_partial_application, word_of(partial, 2),
                            function(1, {}).bits())
                  .problem,
              HasSubstr("which takes 1"));
}

TEST_F(SpecialKindTest, AnEphemeronsKeyAndValueAreSlots) {
  const Root ephemeron{mutator, make_ephemeron(mutator, integer(1), integer(2))};
  expect_report(Invariant::wild_pointer, &ephemeron->key_bits, 0x122a8);
  make_all_old();
  expect_report(Invariant::missed_field_barrier, &ephemeron->value_bits, cons(1).bits());
}

TEST_F(SpecialKindTest, InvalidSrt) {
  Value variable = make_static<Cons>(1, List{});
  const Srt table{From::entry, {&variable}};
  expect_report(Invariant::invalid_srt, &variable, cons(1).bits());
}

TEST_F(SpecialKindTest, ACafsValueIsARoot) {
  const Root caf{mutator, make_static<From>(0)};
  force(mutator, caf);
  make_all_old();
  const Value* value = &heap.core().cafs.entries().back().value;
  EXPECT_THAT(expect_report(Invariant::wild_pointer, value, 0x122a8).place, HasSubstr("CAFs"));
  expect_report(Invariant::missed_root_barrier, value, cons(1).bits());
}

TEST_F(SpecialKindTest, SideRecord) {
  const Root resource{mutator, make_resource(mutator, nullptr, 0, [](void* /*data*/) {})};
  const Root continuation{mutator, stack({})};
  expect_report(Invariant::side_record, &resource->record, 64);
  expect_report(Invariant::side_record, &continuation->core, 64);

  const Root keys{mutator, range(mutator, 1, 3)};
  identity(mutator, keys);
  const Value* key = &heap.core().identities.find(keys)->closure;
  expect_report(Invariant::side_record, key, keys->tail.bits());
}

TEST_F(SpecialKindTest, AStackThatIsInNoListIsABookkeepingFault) {
  const Root continuation{mutator, stack({})};
  const auto young = std::exchange(heap.core().stacks.young, {});
  EXPECT_THAT(violations(), HasSubstr("small stack segments"));
  heap.core().stacks.young = young;
}

}  // namespace
}  // namespace thunkery::test

// The random mutator's handlers, and the masks that hold them off.
#include "tests/model/api.hpp"
#include "tests/model/c_code.h"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

void RandomMutator::on_interrupt() {
  require(!is_masked_, "a handler ran under a mask");
  ++interrupts_;
  if (interrupt_throws_) throw Interruption{};
  run_nested();
}

void RandomMutator::on_collection(std::uint64_t count) {
  require(!is_masked_ && count != 0, "the collection handler ran out of turn");
  ++collection_notices_;
  range(mutator_, 1, 3);
}

Ref<Stack> RandomMutator::on_preemption(Ref<Stack> interrupted) {
  require(!is_masked_, "the poll handler ran under a mask");
  require(!api().poll_event(), "the poll event was not cleared");
  ++preemptions_;
  api().set_poll_event(true);
  range(mutator_, 1, 3, interrupted);
  return interrupted;
}

void RandomMutator::set_interrupt_handler(bool throws) {
  interrupt_throws_ = throws;
  if (!in_c())
    return mutator_.set_interrupt_handler([this](Mutator& /*mutator*/) { on_interrupt(); });
  const auto handler = [](thk_mutator* /*mutator*/, std::uint64_t /*count*/, void* self) {
    return called_from_c<bool>([&] { static_cast<RandomMutator*>(self)->on_interrupt(); });
  };
  unless_failed(thk_set_interrupt_handler(c_mutator_, handler, this));
}

void RandomMutator::set_collection_handler() {
  if (!in_c()) {
    return mutator_.set_collection_handler(
        [this](Mutator& /*mutator*/, std::uint64_t count) { on_collection(count); });
  }
  const auto handler = [](thk_mutator* /*mutator*/, std::uint64_t count, void* self) {
    return called_from_c<bool>([&] { static_cast<RandomMutator*>(self)->on_collection(count); });
  };
  unless_failed(thk_set_collection_handler(c_mutator_, handler, this));
}

void RandomMutator::set_poll_handler() {
  if (!in_c()) {
    return mutator_.set_poll_handler(
        [this](Mutator& /*mutator*/, Ref<Stack> stack) { return on_preemption(stack); });
  }
  const auto handler = [](thk_mutator* /*mutator*/, thk_value stack, void* self) {
    return called_from_c<thk_value>(
        [&] { return static_cast<RandomMutator*>(self)->on_preemption(Value{stack}.as<Stack>()); });
  };
  unless_failed(thk_set_poll_handler(c_mutator_, handler, this));
}

void RandomMutator::remove_handlers() {
  if (in_c()) {
    thk_set_interrupt_handler(c_mutator_, nullptr, nullptr);
    thk_set_collection_handler(c_mutator_, nullptr, nullptr);
    thk_set_poll_handler(c_mutator_, nullptr, nullptr);
  } else {
    mutator_.set_interrupt_handler({});
    mutator_.set_collection_handler({});
    mutator_.set_poll_handler({});
  }
  api().set_poll_frequency(std::nullopt);
}

void RandomMutator::interrupt() {
  set_interrupt_handler(false);
  const int before = interrupts_;
  api().interrupt();
  Both kept = any_value();
  const Both argument = any_value();
  if (in_c()) {
    const Value record =
        unless_failed(model_put_record_interruptibly(c_mutator_, kept.real, 0, argument.real));
    keep(born(record, node_of(model_record_info(), {kept.model, RawWord{0}, argument.model})));
  } else {
    const Value cell = make<Cell>(interruptible(mutator_, kept.real), argument.real);
    keep(born(cell, node_of(info_of<Cell>(), {argument.model})));
    keep(kept);
  }
  require(nesting_ != 0 || interrupts_ != before, "an interrupt was lost");
}

void RandomMutator::interrupt_by_throwing() {
  set_interrupt_handler(true);
  api().interrupt();
  api().poll();
}

void RandomMutator::poll_keeping_one() {
  Both kept = any_value();
  if (in_c()) {
    kept.real = unless_failed(model_poll(c_mutator_, kept.real));
  } else {
    poll(keeping(mutator_, kept.real));
  }
  keep(kept);
}

/// Polls for a handler that has just been asked for, and that counts its `runs`.
void RandomMutator::require_served(const int& runs) {
  if (nesting_ != 0) return;
  const int runs_before = runs;
  const int interrupts_before = interrupts_;
  require(is_poll_due(mutator_), "a request made no poll due");
  api().poll();
  // The interrupt handler comes first, and may remove the others.
  require(runs != runs_before || interrupts_ != interrupts_before, "a request was lost");
}

void RandomMutator::nest_in_a_mask() {
  const auto noted = set_while_in_scope(is_masked_, true);
  if (in_c()) {
    thk_mask(c_mutator_);
    const absl::Cleanup unmask = [&] { thk_unmask(c_mutator_); };
    return run_nested();
  }
  const Masked masked{mutator_};
  run_nested();
}

void RandomMutator::change_a_handler() {
  switch (below(4)) {
    case 0:
      set_collection_handler();
      if (!one_in(3)) return;
      api().collect(Collection::minor);
      return require_served(collection_notices_);
    case 1: {
      const auto bytes = static_cast<std::int64_t>(1 + below(8 * scale_));
      const bool is_set = !one_in(4);
      api().set_poll_frequency(bytes);
      api().set_poll_event(is_set);
      set_poll_handler();
      return require(api().poll_frequency() == bytes && api().poll_event() == is_set &&
                         mutator_.poll_handler(),
                     "a setting of the poll does not read back");
    }
    case 2:
      api().preempt();
      if (mutator_.poll_handler()) require_served(preemptions_);
      return;
    default:
      remove_handlers();
      return require(api().poll_frequency() == 0 && !mutator_.poll_handler(),
                     "the poll handler was not removed");
  }
}

}  // namespace thunkery::test

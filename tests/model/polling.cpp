// The random mutator's handlers, and the masks that hold them off.
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

void RandomMutator::interrupt() {
  mutator_.set_interrupt_handler([this](Mutator& /*mutator*/) {
    require(!is_masked_, "a handler ran under a mask");
    run_nested();
  });
  mutator_.interrupt();
  Both kept = any_value();
  const Both argument = any_value();
  const Value cell = make<Cell>(interruptible(mutator_, kept.real), argument.real);
  keep(born(cell, node_of(info_of<Cell>(), {argument.model})));
  keep(kept);
}

void RandomMutator::nest_in_a_mask() {
  const Masked masked{mutator_};
  const auto noted = set_while_in_scope(is_masked_, true);
  run_nested();
}

void RandomMutator::change_a_handler() {
  switch (below(4)) {
    case 0:
      return mutator_.set_collection_handler([this](Mutator& self, std::uint64_t count) {
        require(!is_masked_ && count != 0, "the collection handler ran out of turn");
        range(self, 1, 3);
      });
    case 1:
      mutator_.set_poll_frequency(1 + below(8 * scale_));
      mutator_.set_poll_event();
      return mutator_.set_poll_handler([this](Mutator& self, Ref<Stack> interrupted) {
        require(!is_masked_, "the poll handler ran under a mask");
        self.set_poll_event();
        range(self, 1, 3, interrupted);
        return interrupted;
      });
    case 2:
      return mutator_.preempt();
    default:
      return remove_handlers();
  }
}

void RandomMutator::remove_handlers() {
  mutator_.set_interrupt_handler({});
  mutator_.set_collection_handler({});
  mutator_.set_poll_handler({});
  mutator_.set_poll_frequency(std::nullopt);
}

}  // namespace thunkery::test

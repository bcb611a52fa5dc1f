// The public face of a mutator, and the entry points of its slow paths.
#include "thunkery/mutator.hpp"

#include <utility>

#include "gc/mutator/mutator_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

Mutator::Mutator(Heap& heap)
    : heap_{heap}, core_{std::make_unique<gc::MutatorCore>(*this, heap.core())} {}

Mutator::~Mutator() = default;

void Mutator::interrupt() noexcept { core_->request(gc::Reason::interrupt); }

void Mutator::set_interrupt_handler(std::function<void(Mutator&)> handler) {
  core_->set_interrupt_handler(std::move(handler));
}

void Mutator::set_wait_handler(std::function<Step(Mutator&, Ref<Stack>)> handler) {
  core_->machine().set_wait_handler(std::move(handler));
}

Address detail::claim_slowly(Mutator& mutator, std::span<Value> kept, std::size_t bytes,
                             Placement placement, Interrupts interrupts) {
  const KeepAlive keep{mutator.registers(), kept};
  if (interrupts == Interrupts::served && mutator.registers().limit.load() == 0) {
    mutator.core().serve_interrupts();
  }
  return mutator.core().claim(bytes, placement);
}

void detail::poll_slowly(Mutator& mutator, std::span<Value> kept) {
  const KeepAlive keep{mutator.registers(), kept};
  mutator.core().serve_interrupts();
}

void detail::collect_now(Mutator& mutator, std::span<Value> kept, Collection collection) {
  const KeepAlive keep{mutator.registers(), kept};
  gc::HeapCore& heap = mutator.heap().core();
  collection == Collection::major ? heap.collect_and_shrink() : heap.collect(gc::Extent::minor);
}

}  // namespace thunkery::inline THUNKERY_VARIANT

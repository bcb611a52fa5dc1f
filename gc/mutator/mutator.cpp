// The public face of a mutator, and the entry points of its slow paths.
#include "thunkery/mutator.hpp"

#include <absl/strings/str_format.h>

#include <stdexcept>
#include <utility>

#include "gc/mutator/mutator_core.hpp"
#include "gc/pause.hpp"
#include "thunkery/foreign.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

std::unique_ptr<gc::MutatorCore> attach(Mutator& mutator, gc::HeapCore& heap) {
  heap.require_usable();
  try {
    return std::make_unique<gc::MutatorCore>(mutator, heap);
  } catch (const HeapExhausted&) {
    // From outside, since a mutator with no stack cannot be in a collection.
    const gc::Pause pause{heap, nullptr, {.is_essential = true}};
    pause.require_for_allocation();
    const auto fits = [&](gc::Ceiling ceiling) -> Address {
      return heap.pool.stays_under(ceiling, gc::block_size) ? 1 : 0;
    };
    try {
      heap.collect_until(gc::block_size, fits);
    } catch (const HeapExhausted&) {
      if (fits(heap.sizing.handler_limit()) == 0) throw;
    }
  }
  return std::make_unique<gc::MutatorCore>(mutator, heap);
}

}  // namespace

Mutator::Mutator(Heap& heap)
    : thk_mutator{}, heap_{heap.core().public_heap}, core_{attach(*this, heap.core())} {}

Mutator::~Mutator() {
  if (core_ != nullptr && !detail::is_inside(*this)) detail::reenter(*this);
}

void Mutator::interrupt() noexcept {
  if (core_ != nullptr) core_->request(gc::Reason::interrupt);
}

void Mutator::set_interrupt_handler(std::function<void(Mutator&)> handler) {
  core_->handlers().interrupt.set(std::move(handler));
}

void Mutator::set_collection_handler(std::function<void(Mutator&, std::uint64_t)> handler) {
  core_->handlers().collection.set(std::move(handler));
}

void Mutator::set_poll_handler(PollHandler handler) {
  core_->handlers().poll.set(std::move(handler));
  core_->machine().allow_preemption_here();
}

Mutator::PollHandler Mutator::poll_handler() const {
  const auto handler = core_->handlers().poll.get();
  return handler ? *handler : PollHandler{};
}

void Mutator::set_poll_frequency(std::optional<std::int64_t> bytes) {
  if (bytes && *bytes <= 0) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: the poll frequency is a positive number of bytes, or none, and not %d", *bytes)};
  }
  core_->set_poll_frequency(bytes);
}

std::optional<std::int64_t> Mutator::poll_frequency() const { return core_->poll_frequency(); }

void Mutator::set_poll_event(bool is_set) noexcept { core_->handlers().poll_event = is_set; }
bool Mutator::poll_event() const noexcept { return core_->handlers().poll_event; }
void Mutator::preempt() noexcept {
  if (core_ != nullptr) core_->request(gc::Reason::preemption);
}

void Mutator::mask() noexcept { core_->handlers().mask(); }
void Mutator::unmask() noexcept { core_->handlers().unmask(); }

void Mutator::set_wait_handler(std::function<Step(Mutator&, Ref<Stack>)> handler) {
  core_->machine().set_wait_handler(std::move(handler));
}

void Mutator::set_frame_walker(FrameWalker walker) { core_->frame_walker = std::move(walker); }

Callback::Callback(Heap& heap) {
  const gc::Attachment* own = heap.core().world.of_this_thread();
  enter(own != nullptr ? own->mutator.mutator() : attached_.emplace(heap));
}

THK_EXPORT [[gnu::noinline]] void thk_leave_slowly(thk_mutator* mutator) noexcept {
  const detail::LibraryEntry entry{*mutator};
  Mutator::of(mutator).core().leave_carefully();
}

THK_EXPORT void thk_reenter_slowly(thk_mutator* mutator) noexcept {
  gc::MutatorCore& core = Mutator::of(mutator).core();
  core.heap().fork_watch.require_readable();
  core.stop_if_asked(gc::Arrival::from_outside);
  core.restore_limit();
  if (mutator->leaving_needs_care) core.machine().stack().restore_stack_limits();
}

[[gnu::noinline]] Address detail::claim_slowly(Mutator& mutator, std::span<Value> kept,
                                               std::size_t bytes, Placement placement,
                                               Interrupts interrupts) {
  const LibraryEntry entry{mutator.registers()};
  mutator.core().require_inside("an allocation");
  const KeepAlive keep{mutator.registers(), kept};
  if (interrupts == Interrupts::served && mutator.registers().limit.load() == 0) {
    mutator.core().serve_interrupts();
  }
  return mutator.core().claim(bytes, placement);
}

[[gnu::noinline]] void detail::poll_slowly(Mutator& mutator, std::span<Value> kept) {
  const LibraryEntry entry{mutator.registers()};
  mutator.core().require_inside("a poll");
  const KeepAlive keep{mutator.registers(), kept};
  mutator.core().serve_interrupts();
}

[[gnu::noinline]] void detail::collect_now(Mutator& mutator, std::span<Value> kept,
                                           Collection collection) {
  const LibraryEntry entry{mutator.registers()};
  mutator.core().require_inside("a collection");
  const KeepAlive keep{mutator.registers(), kept};
  mutator.core().collect_on_request(collection);
}

}  // namespace thunkery::inline THUNKERY_VARIANT

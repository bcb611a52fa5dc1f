#include "gc/mutator/mutator_core.hpp"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "thunkery/function.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

/// Both ends of an empty area. Not 0, which as a limit would mean a request.
constexpr Address no_area = word_size;
/// Under `stress`, every so many collections is a major one.
constexpr std::size_t stressed_major_period = 16;

}  // namespace

MutatorCore::MutatorCore(Mutator& mutator, HeapCore& heap)
    : mutator_{mutator},
      registers_{mutator.registers()},
      heap_{heap},
      limit_{registers_},
      machine_{mutator, heap} {
  if (heap.mutator != nullptr) throw std::logic_error{"thunkery: this heap already has a mutator"};
  heap.mutator = this;
  set_area(nullptr);
  restore_limit();
  if (!heap.ephemerons.due.empty() || heap.resources.has_dead()) request(Reason::finalizers);
}

MutatorCore::~MutatorCore() {
  publish_area();
  heap_.mutator = nullptr;
}

Address MutatorCore::claim(std::size_t bytes, Placement placement) {
  collect_if_stressed();
  if (bytes <= max_small_size && placement == Placement::movable) return claim_in_nursery(bytes);
  const Address start = bytes > max_small_size ? claim_large(bytes) : claim_pinned(bytes);
  heap_.counters.allocated_bytes += bytes;
  return start;
}

Address MutatorCore::claim_in_nursery(std::size_t bytes) {
  if (registers_.hp + bytes > area_end_) {
    obtain(block_size, [&](Ceiling ceiling) {
      Block* block = add_to_nursery(1, BlockUse::small, ceiling);
      if (block == nullptr) return Address{0};
      publish_area();
      set_area(block);
      return block->start;
    });
  }
  const Address start = std::exchange(registers_.hp, registers_.hp + bytes);
  restore_limit();
  return start;
}

Address MutatorCore::claim_large(std::size_t bytes) {
  return obtain(bytes, [&](Ceiling ceiling) {
    Block* block = add_to_nursery(blocks_for(bytes), BlockUse::large, ceiling);
    if (block == nullptr) return Address{0};
    block->large_bytes = bytes;
    block->occupy(block->start, block->start + bytes);
    return block->start;
  });
}

Address MutatorCore::claim_pinned(std::size_t bytes) {
  return obtain(block_size, [&](Ceiling ceiling) {
    const bool is_overdraft = ceiling == heap_.sizing.overdraft();
    return heap_.generations.pinning.allocate(
        bytes, is_overdraft ? ceiling : std::min(ceiling, heap_.sizing.pinned_limit()));
  });
}

Block* MutatorCore::add_to_nursery(std::size_t blocks, BlockUse use, Ceiling ceiling) {
  Block* block = heap_.pool.acquire(blocks, use, ceiling);
  if (block != nullptr) {
    block->set_state(BlockState::young);
    heap_.generations.nursery.push_back(*block);
  }
  return block;
}

Address MutatorCore::grow_stack(std::size_t bytes) {
  const Address top = machine_.stack().make_room(bytes, heap_.sizing.max_capacity());
  if (top == 0) heap_.throw_exhausted(block_size, false);
  return top;
}

Address MutatorCore::grow_stack_or_collect(std::size_t bytes) {
  collect_if_stressed();
  return obtain(block_size,
                [&](Ceiling ceiling) { return machine_.stack().make_room(bytes, ceiling); });
}

StackCore& MutatorCore::create_stack() {
  return *pointer_to<StackCore>(obtain(block_size, [&](Ceiling ceiling) {
    return address_of(heap_.stacks.create(SizeClass::smallest, ceiling));
  }));
}

Value* MutatorCore::acquire_stable_handle(Value value) {
  const detail::KeepAlive keep{registers_, {&value, 1}};
  auto* slot = pointer_to<Value>(obtain(block_size, [&](Ceiling ceiling) {
    return address_of(heap_.handles.acquire(HandleTable::Lifetime::stable, ceiling));
  }));
  detail::set_handle(*slot, value);
  return slot;
}

Address MutatorCore::collect_or_overdraw(std::size_t bytes,
                                         absl::FunctionRef<Address(Ceiling)> attempt) {
  try {
    return heap_.collect_until(bytes, attempt);
  } catch (const HeapExhausted&) {
    const Address address = machine_.overdraw([&] { return attempt(heap_.sizing.overdraft()); });
    if (address == 0) throw;
    return address;
  }
}

void MutatorCore::set_interrupt_handler(std::function<void(Mutator&)> handler) {
  interrupt_handler_ =
      handler ? std::make_shared<std::function<void(Mutator&)>>(std::move(handler)) : nullptr;
}

void MutatorCore::serve_interrupts() {
  if (machine_.is_deferring()) return machine_.lose_patience();
  limit_.take(Reason::deferred_exception);
  const absl::Cleanup restore = [&] { restore_limit(); };
  try {
    serve(Reason::interrupt, [&] {
      if (const auto handler = interrupt_handler_) (*handler)(mutator_);
    });
    serve(Reason::finalizers, [&] { run_finalizers(); });
  } catch (...) {
    if (!machine_.defer_interruption()) throw;
    request(Reason::deferred_exception);
  }
}

void MutatorCore::serve(Reason reason, absl::FunctionRef<void()> work) {
  if (!limit_.take(reason)) return;
  limit_.mask(reason);
  restore_limit();
  const absl::Cleanup unmask = [&] { limit_.unmask(reason); };
  work();
}

void MutatorCore::run_finalizers() {
  FinalizerQueue& due = heap_.ephemerons.due;
  // If one raises, the others run at the next check.
  const absl::Cleanup keep_the_rest = [&] {
    if (!due.empty()) request(Reason::finalizers);
  };
  heap_.resources.release_dead();
  while (!due.empty()) {
    run(mutator_, [&] {
      const EphemeronView finalizer = due.pop();
      heap_.handles.release(*finalizer.finalizer()->handle, HandleTable::Lifetime::stable);
      const Value key = finalizer.key();
      const Value function = finalizer.value();
      finalizer.clear();
      return call(mutator_, function, key);
    });
  }
}

void MutatorCore::publish_area() {
  if (area_ == nullptr) return;
  area_->occupy(published_, registers_.hp);
  heap_.counters.allocated_bytes += unpublished_bytes();
  published_ = registers_.hp;
}

void MutatorCore::give_up_area() {
  publish_area();
  set_area(nullptr);
  restore_limit();
}

void MutatorCore::set_area(Block* block) {
  area_ = block;
  registers_.hp = published_ = block != nullptr ? block->start : no_area;
  area_end_ = block != nullptr ? block->end() : no_area;
}

void MutatorCore::restore_limit() {
  // Under `stress` the area always looks full, so that every allocation is counted.
  limit_.restore(heap_.options.stress != 0 ? registers_.hp : area_end_);
}

void MutatorCore::collect_if_stressed() {
  const std::size_t period = heap_.options.stress;
  if (period == 0 || ++stressed_checks_ % period != 0) return;
  const bool major = stressed_checks_ / period % stressed_major_period == 0;
  heap_.collect(major ? Extent::major : Extent::minor);
}

void MutatorCore::visit_kept(RootVisitor& visitor) const {
  for (const detail::KeepAlive* kept = registers_.kept; kept != nullptr; kept = kept->outer()) {
    visitor(kept->values());
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

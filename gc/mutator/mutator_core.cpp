#include "gc/mutator/mutator_core.hpp"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "closures/errors.hpp"
#include "gc/mutator/signals.hpp"
#include "gc/pause.hpp"
#include "thunkery/foreign.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// Both ends of an empty area. Not 0, which as a limit would mean a request.
constexpr Address no_area = word_size;
/// Under `protect`, the end of each area is left unused. A write a little past the last closure
/// then stays in its block, where it can be reported.
constexpr std::size_t red_zone_bytes = 1024;
/// Under `stress`, every so many collections is a major one.
constexpr std::size_t stressed_major_period = 16;

/// A primitive may allocate, or come back from a foreign call, before it reads errno.
struct KeptErrno {
  ~KeptErrno() { errno = before; }
  int before = errno;
};

}  // namespace

MutatorCore::MutatorCore(Mutator& mutator, HeapCore& heap)
    : mutator_{mutator},
      registers_{mutator.registers()},
      heap_{heap},
      attachment_{heap.world, *this, registers_,
                  heap.options.conservative ? &heap.native_ranges : nullptr},
      handlers_{mutator, attachment_.limit},
      machine_{mutator, *this, heap} {
  registers_.leaving_needs_care = checks_uses_ || heap.options.conservative;
  if (sampler_ != nullptr)
    sample_clock_.emplace(sampler_->sampling_interval(), static_cast<std::uint64_t>(id()));
  set_area(nullptr);
  heap.admit(attachment_);
  restore_limit();
}

MutatorCore::~MutatorCore() {
  stop_serving_signals(mutator_);
  const std::scoped_lock lock{heap_.mutex};
  publish_area();
  attachment_.is_leaving = true;
  // Nobody can resume the stacks that this thread has left suspended.
  if (machine_.is_shared()) heap_.world.wake_waiters(std::nullopt);
}

Address MutatorCore::claim(std::size_t bytes, Placement placement) {
  const KeptErrno kept;
  if (registers_.hp > granted_end_) report_overrun();
  // The heap pointer may be about to move down, and a thread that wrongly shares this mutator would
  // then pass the inline check.
  if (sees_every_allocation()) limit().restore(no_area);
  if (allocation_watcher_ != nullptr && area_ != nullptr) {
    allocation_watcher_->before_claiming(
        heap_, registers_.hp, std::min<std::size_t>(bytes, area_->end() - registers_.hp));
  }
  stop_if_asked();
  collect_if_asked();
  const Address start = bytes > max_small_size           ? claim_large(bytes, placement)
                        : placement == Placement::pinned ? claim_pinned(bytes)
                                                         : claim_in_nursery(bytes);
  if (allocation_watcher_ != nullptr) {
    const std::scoped_lock lock{heap_.mutex};
    allocation_watcher_->after_claiming(start, bytes);
  }
  if (poll_frequency_ && allocated_bytes() >= next_poll_) look_at_poll_event();
  if (sample_clock_ && allocated_bytes() > sample_clock_->next()) sample(start, bytes);
  if (placement == Placement::movable || poll_frequency_ || sample_clock_) restore_limit();
  return start;
}

void MutatorCore::sample(Address start, std::size_t bytes) {
  const std::uint64_t from_end =
      std::min<std::uint64_t>(allocated_bytes() - sample_clock_->next(), bytes);
  sampler_->on_sample(*this, {.claim = start,
                              .byte = start + bytes - static_cast<Address>(from_end),
                              .weight = sample_clock_->advance_to(allocated_bytes())});
}

Address MutatorCore::claim_in_nursery(std::size_t bytes) {
  if (registers_.hp + bytes > area_end_) {
    occupy_area();
    if (next_areas_.empty())
      obtain(block_size, [&](Ceiling ceiling) { return take_next_areas(ceiling); });
    set_area(next_areas_.pop_front());
  }
  if (sees_every_allocation()) granted_end_ = registers_.hp + bytes;
  return std::exchange(registers_.hp, registers_.hp + bytes);
}

// With company, the pool's lock and counters are mostly in another processor's cache, so a busy
// mutator takes several blocks at a time.
Address MutatorCore::take_next_areas(Ceiling ceiling) {
  update_heaps_counter();
  constexpr std::uint64_t most = 8;
  const std::uint64_t share =
      std::min<std::uint64_t>(allocated_, heap_.sizing.nursery_bytes() / lane_.count);
  const bool is_routine = lane_.count > 1 && ceiling == heap_.sizing.trigger();
  const std::uint64_t wanted =
      is_routine ? std::clamp<std::uint64_t>(share / (16 * block_size), 1, most) : 1;
  while (next_areas_.size() < wanted) {
    Block* block = add_to_nursery(1, BlockUse::small, ceiling);
    if (block == nullptr) break;
    next_areas_.push_back(*block);
  }
  return next_areas_.empty() ? 0 : (*next_areas_.begin()).start;
}

Address MutatorCore::claim_large(std::size_t bytes, Placement placement) {
  return obtain(bytes, [&](Ceiling ceiling) {
    Block* block = add_to_nursery(blocks_for(bytes), BlockUse::large, ceiling);
    if (block == nullptr) return Address{0};
    block->large_bytes = bytes;
    block->is_pinned = placement == Placement::pinned;
    block->occupy(block->start, block->start + bytes);
    count_allocation(bytes);
    return block->start;
  });
}

Address MutatorCore::claim_pinned(std::size_t bytes) {
  if (heap_.collector.quarantine().try_isolate_pinned())
    return claim_large(bytes, Placement::pinned);
  return obtain(block_size, [&](Ceiling ceiling) {
    const bool is_from_reserve = ceiling > heap_.sizing.mutator_limit();
    const Address start = heap_.generations.pinning.allocate(
        bytes, is_from_reserve ? ceiling : std::min(ceiling, heap_.sizing.pinned_limit()));
    if (start == 0) return start;
    count_allocation(bytes);
    show_fresh_memory(start, bytes);
    return start;
  });
}

Block* MutatorCore::add_to_nursery(std::size_t blocks, BlockUse use, Ceiling ceiling) {
  Block* block = heap_.pool.acquire(blocks, use, ceiling, &lane_);
  if (block != nullptr) {
    block->set_state(BlockState::young);
    heap_.generations.nursery.push_back(*block);
    show_fresh_memory(block->start, block->bytes());
  }
  return block;
}

void MutatorCore::show_fresh_memory(Address start, std::size_t bytes) {
  for (const auto& observer : heap_.observers) observer->before_filling(start, bytes);
}

Address MutatorCore::grow_stack(std::size_t bytes) {
  const KeptErrno kept;
  require_inside("a Root or a call of the trampoline");
  const Address top = machine_.stack().make_room(bytes, heap_.sizing.max_capacity());
  if (top == 0) heap_.throw_exhausted(block_size, false);
  return top;
}

Address MutatorCore::grow_stack_or_collect(std::size_t bytes) {
  const KeptErrno kept;
  require_inside("a push");
  stop_if_asked();
  collect_if_asked();
  return obtain(block_size,
                [&](Ceiling ceiling) { return machine_.stack().make_room(bytes, ceiling); });
}

StackCore& MutatorCore::create_stack() {
  return *pointer_to<StackCore>(obtain(
      block_size, [&](Ceiling ceiling) { return address_of(heap_.stacks.create(ceiling)); }));
}

Value* MutatorCore::acquire_stable_handle(Value value) {
  const detail::KeepAlive keep{registers_, {&value, 1}};
  auto* slot = pointer_to<Value>(obtain(block_size, [&](Ceiling ceiling) {
    return address_of(heap_.handles.acquire(HandleTable::Lifetime::stable, ceiling));
  }));
  detail::set_handle(*slot, value);
  return slot;
}

Address MutatorCore::obtain_slowly(std::size_t bytes, Attempt attempt) {
  for (bool has_given_way = false;;) {
    {
      const std::scoped_lock lock{heap_.mutex};
      if (has_given_way) heap_.postpone(Extent::minor, bytes);
      if (const Address address = attempt(heap_.sizing.trigger())) return address;
      if (handler_blocks_left_ >= blocks_for(bytes)) {
        *handler_blocks_left_ -= blocks_for(bytes);
        if (const Address address = attempt(heap_.sizing.handler_limit())) return address;
      }
    }
    // If another thread collects first, that may be enough. If this one has given way already, the
    // heap could not grow.
    const Pause pause{heap_, &attachment_, {.is_essential = has_given_way}, Pause::Tries::once};
    if (!pause && !(pause.gave_way() && has_given_way)) {
      has_given_way = pause.gave_way();
      continue;
    }
    try {
      return collect_until(pause, bytes, attempt);
    } catch (const std::bad_alloc&) {
      const std::scoped_lock lock{heap_.mutex};
      const auto take_from_reserve = [&] { return attempt(heap_.sizing.step_limit()); };
      const Address address = machine_.postpone_exhaustion(take_from_reserve);
      if (address == 0) throw;
      return address;
    }
  }
}

Address MutatorCore::collect_until(const Pause& pause, std::size_t bytes, Attempt attempt) {
  try {
    pause.require_for_allocation();
    return heap_.collect_until(bytes, attempt);
  } catch (const HeapExhausted&) {
    const std::scoped_lock lock{heap_.mutex};
    if (!handler_blocks_left_) handler_blocks_left_ = Sizing::handler_blocks;
    throw;
  }
}

void MutatorCore::collect_until_within_limit() {
  const Pause pause{heap_, &attachment_, {.is_essential = true}};
  const auto is_within = [&](Ceiling ceiling) -> Address {
    return heap_.pool.stays_under(ceiling) && heap_.pool.map_reserve() ? 1 : 0;
  };
  if (!pause || is_within(heap_.sizing.mutator_limit()) == 0)
    collect_until(pause, block_size, is_within);
}

void MutatorCore::collect_or_postpone(Extent extent, absl::FunctionRef<void()> collect) {
  if (const Pause pause{heap_, &attachment_}) return collect();
  const std::scoped_lock lock{heap_.mutex};
  heap_.postpone(extent, 0);
}

void MutatorCore::collect_if_past_trigger() {
  std::unique_lock lock{heap_.mutex};
  if (heap_.pool.stays_under(heap_.sizing.trigger())) return;
  lock.unlock();
  collect_or_postpone(Extent::minor,
                      [&] { heap_.collect(heap_.sizing.choose(heap_.occupancy(), 0)); });
}

void MutatorCore::collect(Extent extent) {
  collect_or_postpone(extent, [&] { heap_.collect(extent); });
}

void MutatorCore::collect_on_request(Collection collection) {
  if (collection == Collection::minor) return collect(Extent::minor);
  collect_or_postpone(Extent::major, [&] {
    heap_.collect_afresh();
    if (collection == Collection::shrinking) heap_.shrink();
  });
}

void MutatorCore::collect_if_due() {
  if (scheduler_ != nullptr) {
    std::unique_lock lock{heap_.mutex};
    const bool is_wanted = scheduler_->wants_major_collection(heap_);
    lock.unlock();
    if (is_wanted) collect(Extent::major);
  }
  const std::size_t period = heap_.options.stress;
  if (period == 0 || ++stressed_checks_ % period != 0) return;
  const bool major = stressed_checks_ / period % stressed_major_period == 0;
  collect(major ? Extent::major : Extent::minor);
}

void MutatorCore::leave_carefully() noexcept {
  if (attachment_.native_stack) attachment_.native_stack->save();
  if (!checks_uses_) return;
  // Every inline check then fails, so that a use from outside shows.
  registers_.limit.store(0);
  registers_.quiet_limit.store(0);
  registers_.stack_limit = registers_.update_limit = UINTPTR_MAX;
}

void MutatorCore::visit_native_stack(NativeStack::Visit visit) {
  if (attachment_.native_stack)
    attachment_.native_stack->visit(
        attachment_.thread == std::this_thread::get_id() && thk_is_inside(&registers_), visit);
}

void MutatorCore::stop_if_asked(Arrival arrival) {
  if (!limit().is_due(Reason::stop)) return;
  const KeptErrno kept;
  heap_.world.park(attachment_, arrival);
  restore_limit();
}

void MutatorCore::serve_interrupts() {
  stop_if_asked();
  const absl::Cleanup restore = [&] { restore_limit(); };
  handlers_.serve();
}

void MutatorCore::restore_limit() {
  std::uint64_t room = sees_every_allocation() ? 0 : area_end_ - registers_.hp;
  const auto end_by = [&](std::uint64_t byte) {
    room = std::min(room, byte - std::min(byte, allocated_bytes()));
  };
  if (poll_frequency_) end_by(next_poll_ - 1);
  if (sample_clock_) end_by(sample_clock_->next());
  limit().restore(registers_.hp + static_cast<Address>(room));
}

void MutatorCore::set_poll_frequency(std::optional<std::uint64_t> bytes) {
  poll_frequency_ = bytes;
  restart_poll_interval();
  restore_limit();
}

void MutatorCore::restart_poll_interval() {
  next_poll_ = allocated_bytes() + poll_frequency_.value_or(0);
}

void MutatorCore::look_at_poll_event() {
  restart_poll_interval();
  if (handlers_.poll && handlers_.poll_event && !machine_.is_in_poll_handler())
    request(Reason::preemption);
}

void MutatorCore::count_allocation(std::size_t bytes) {
  allocated_ += bytes;
  update_heaps_counter();
}

void MutatorCore::update_heaps_counter() {
  heap_.counters.allocated_bytes += allocated_ - std::exchange(counted_, allocated_);
}

void MutatorCore::occupy_area() {
  if (registers_.hp > granted_end_) report_overrun();
  if (area_ == nullptr) return;
  area_->occupy(published_, registers_.hp);
  allocated_ += registers_.hp - std::exchange(published_, registers_.hp);
}

void MutatorCore::publish_area() {
  occupy_area();
  update_heaps_counter();
}

void MutatorCore::give_up_area(Lane lane) {
  publish_area();
  set_area(nullptr);
  next_areas_ = {};
  lane_ = lane;
}

void MutatorCore::set_area(Block* block) {
  area_ = block;
  registers_.hp = published_ = block != nullptr ? block->start : no_area;
  granted_end_ = area_end_ = block != nullptr ? block->end() : no_area;
  if (block != nullptr && heap_.options.protect) area_end_ -= red_zone_bytes;
}

void MutatorCore::visit_kept(RootVisitor& visitor) {
  visitor(machine_.caught_interruption);
  for (const thk_kept* kept = registers_.kept; kept != nullptr; kept = kept->outer) {
    visitor(detail::from_c(kept->values, kept->count));
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

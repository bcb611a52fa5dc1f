#include "gc/stacks/stack_core.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "gc/stacks/frames.hpp"
#include "gc/stacks/stack_space.hpp"
#include "gc/stacks/step_inputs.hpp"
#include "thunkery/continuation.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

StackSegment* start_segment(Address start, Address end, Info lowest_frame, StackSegment header) {
  header.end = end;
  header.sp = address_of(Closure::create(end - word_size, lowest_frame));
  header.dirty = true;
  return new (pointer_to<void>(start)) StackSegment{header};
}

/// The size after `size` that has room for a frame.
SizeClass next_size(SizeClass size, std::size_t frame_bytes) {
  while (size != SizeClass::whole_block) {
    size = static_cast<SizeClass>(static_cast<unsigned>(size) + 1);
    if (sizeof(StackSegment) + frame_bytes + word_size <= bytes_in(size)) break;
  }
  return size;
}

}  // namespace

StackCore::StackCore(StackSpace& space, SizeClass size)
    : size_{size},
      space_{space},
      top_{start_segment(address_of(this + 1), address_of(this) + bytes_in(size),
                         info_of<BottomFrame>(),
                         {stack_guard, nullptr, this, 0, 0, 0, size, true})} {}

StackCore::~StackCore() {
  while (top_ != nullptr) top_ = free_segment(*top_);
}

void StackCore::start_running(detail::Registers& registers, MutatorId runner) {
  last_runner_.store(runner, std::memory_order_relaxed);
  status_.store(Status::running, std::memory_order_release);
  registers_ = &registers;
  registers.blackhole = blackhole().bits();
  set_top(*top_);
}

void StackCore::stop_running(bool is_released) {
  top_->sp = std::exchange(registers_, nullptr)->sp;
  space_.note_dirty(*this);
  if (!is_released) return;
  status_.store(native_runs == 0 ? Status::suspended : Status::waiting, std::memory_order_release);
}

void StackCore::freeze() { detach_closure(Status::frozen); }

void StackCore::finish() {
  while (top_->below != nullptr) pop_segment();
  top_->sp = top_->end - word_size;
  detach_closure(Status::finished);
}

void StackCore::detach_closure(Status status) {
  const std::scoped_lock lock{space_.mutex()};
  if (closure.is_pointer()) {
    std::atomic_ref{detail::payload_of<Stack>(closure.address()).core}.store(
        nullptr, std::memory_order_release);
  }
  closure = {};
  status_.store(status, std::memory_order_release);
}

Address StackCore::make_room(std::size_t bytes, Ceiling ceiling) {
  if (top().address - top_->limit() < bytes) {
    const SizeClass size = next_size(top_->size, bytes);
    const Address memory = space_.acquire(size, ceiling);
    if (memory == 0) return 0;
    top_->sp = top().address;
    set_top(*start_segment(memory, memory + bytes_in(size), info_of<LinkFrame>(),
                           {stack_guard, top_, this, 0, 0, top_->depth + 1, size, true}));
  }
  return top().address - bytes;
}

void StackCore::end_root(Address frame) {
  constexpr std::size_t bytes = detail::FrameAccess<EndedRootFrame>::bytes;
  // Without this, a loop of tail calls made in the scope of a root would fill the stack.
  FramePosition above = top();
  while (above.address != frame &&
         !is_any_of<LinkFrame, StopFrame, detail::RootFrame>(above.frame())) {
    above.advance();
  }
  if (above.address == frame) {
    const Address sp = top().address;
    std::memmove(pointer_to<void>(sp + bytes), pointer_to<void>(sp), frame - sp);
    set_sp(sp + bytes);
  } else {
    detail::FrameAccess<EndedRootFrame>::write(frame, {});
    uncover();
  }
}

Closure& StackCore::uncover() {
  while (true) {
    const FramePosition position = top();
    if (is_any_of<LinkFrame>(position.frame())) {
      pop_segment();
    } else if (is_any_of<EndedRootFrame>(position.frame())) {
      set_sp(position.frame_end());
    } else {
      return position.frame();
    }
    if (registers_ != nullptr)
      StepInputs::of(*registers_).move_base(position.address, top().address);
  }
}

void StackCore::unwind_to(FramePosition top) {
  while (top_ != top.segment) pop_segment();
  set_sp(top.address);
}

void StackCore::take_frames(StackCore& other, FramePosition last) {
  const FramePosition old_top = top();
  const std::size_t bytes = other.bytes_to_copy(last);
  top_->sp = old_top.address - bytes;
  std::memcpy(pointer_to<void>(top_->sp), pointer_to<void>(other.sp_of(*last.segment)), bytes);

  StackSegment* new_top = top_;
  if (other.top_ != last.segment) {
    new_top = other.top_;
    new_top->sp = other.top().address;
    for (StackSegment* segment = new_top; segment != top_; segment = segment->below) {
      segment->owner = this;
      segment->depth = segment->depth - last.segment->depth + top_->depth;
      if (segment->below == last.segment) segment->below = top_;
    }
  }
  touch(*top_);
  set_top(*new_top);
  last.segment->sp = last.frame_end();
  other.set_top(*last.segment);

  for (FramePosition moved = top(); moved != old_top; moved.advance()) {
    if (!is_any_of<UpdateFrame>(moved.frame())) continue;
    thk_update(read_frame<UpdateFrame>(moved.frame()).thunk, blackhole());
  }
}

void StackCore::cut_below(FramePosition last) {
  StackSegment& lowest = *last.segment;
  lowest.end = address_of(Closure::create(last.frame_end(), info_of<BottomFrame>())) + word_size;
  while (lowest.below != nullptr) lowest.below = free_segment(*lowest.below);
}

void StackCore::touch(StackSegment& segment) {
  segment.dirty = true;
  lowest_dirty_ = std::min(lowest_dirty_, segment.depth);
}

void StackCore::mark_clean() {
  for (StackSegment* segment = top_; segment != nullptr && segment->depth >= lowest_dirty_;
       segment = segment->below) {
    segment->dirty = false;
  }
  lowest_dirty_ = all_clean;
  // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a running stack has a segment
  if (registers_ != nullptr) touch(*top_);
}

void StackCore::restore_stack_limits() {
  registers_->stack_limit = space_.checks_every_push() ? UINTPTR_MAX : top_->limit();
  registers_->update_limit = registers_->claims_need_care ? UINTPTR_MAX : registers_->stack_limit;
}

void StackCore::set_top(StackSegment& segment) {
  top_ = &segment;
  if (registers_ == nullptr) return;
  registers_->segment = address_of(&segment);
  registers_->sp = segment.sp;
  restore_stack_limits();
  touch(segment);
}

StackSegment* StackCore::free_segment(StackSegment& segment) {
  StackSegment* below = segment.below;
  if (!shares_memory_with(segment)) space_.release(address_of(&segment), segment.size);
  return below;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

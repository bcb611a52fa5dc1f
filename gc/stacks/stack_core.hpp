// A precise stack: a chain of segments that never move.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "gc/memory/block_pool.hpp"
#include "gc/stacks/segment.hpp"
#include "gc/threads/mutator_id.hpp"
#include "thunkery/continuation.hpp"
#include "thunkery/detail/keep_alive.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class StackSpace;

/// Lies just before its first segment, so its address fits a word and can name it in a blackhole.
class StackCore {
 public:
  enum class Status : std::uint8_t {
    /// Any thread may take it.
    suspended,
    /// Suspended inside a native call, so only the thread that made that call may resume it.
    waiting,
    /// Or taken in order to be run.
    running,
    /// Nothing can resume it. It lasts for the sake of the thunks that it was evaluating.
    frozen,
    finished,
  };

  StackCore(StackSpace& space, SizeClass size);
  ~StackCore();
  StackCore(const StackCore&) = delete;
  StackCore& operator=(const StackCore&) = delete;

  /// Where the owner is, if a thunk's `state` is a blackhole. Any state may be given.
  static void* address_in(Value state) {
    return pointer_to<void>(state.bits() & ~Word{THK_AWAITED | THK_INTERRUPTED});
  }
  static StackCore& owner_of(Value blackhole) {
    return *static_cast<StackCore*>(address_in(blackhole));
  }
  [[nodiscard]] Value blackhole() const {
    return Value::from_bits(static_cast<Word>(address_of(this)));
  }
  [[nodiscard]] SizeClass size() const { return size_; }
  [[nodiscard]] Status status() const { return status_.load(std::memory_order_acquire); }
  /// 0 if it has never run.
  [[nodiscard]] MutatorId last_runner() const {
    return last_runner_.load(std::memory_order_relaxed);
  }

  /// Gets a suspended stack for the calling thread alone, to run or to drop.
  [[nodiscard]] bool try_take() {
    Status expected = Status::suspended;
    return status_.compare_exchange_strong(expected, Status::running);
  }
  void start_running(detail::Registers& registers, MutatorId runner);
  /// Unless `is_released`, it stays taken.
  void stop_running(bool is_released = true);
  /// Requires that it is running.
  void restore_stack_limits();
  /// Both part a stack that is not running from its closure. The second drops its frames.
  void freeze();
  void finish();

  /// The address for a new top frame, in a new segment if need be. 0 if none is to be had.
  [[nodiscard]] Address make_room(std::size_t bytes, Ceiling ceiling);
  /// Ends a root's frame. Frames above it move down, or else it goes when they have.
  void end_root(Address frame);
  /// Pops link frames and ended roots until the top frame is neither, and returns that.
  Closure& uncover();
  /// Pops everything above an earlier top.
  void unwind_to(FramePosition top);

  /// Moves the frames of `other`, from its top down to `last`, onto this stack, which becomes the
  /// owner of their thunks. Requires make_room(other.bytes_to_copy(last)).
  void take_frames(StackCore& other, FramePosition last);
  /// Whole segments change hands, so only the frames in the segment of `last` are copied.
  [[nodiscard]] std::size_t bytes_to_copy(FramePosition last) const {
    return last.frame_end() - sp_of(*last.segment);
  }
  /// Drops every frame under `last`.
  void cut_below(FramePosition last);

  /// Notes a write into a segment.
  void touch(StackSegment& segment);
  /// For when nothing is young any more.
  void mark_clean();
  [[nodiscard]] bool is_dirty() const { return lowest_dirty_ != all_clean; }
  /// Whether a minor collection that reached this stack would scan the segment.
  [[nodiscard]] bool is_dirty(const StackSegment& segment) const {
    return segment.dirty && segment.depth >= lowest_dirty_;
  }

  enum class Scope : bool { changed, all };

  /// Calls `scan(Closure& frame)` on the frames in scope. It returns whether the frame will
  /// still point to something young, in which case its segment stays dirty.
  template <class Scan>
  void scan(Scope scope, Scan&& scan) {
    const std::uint32_t lowest = scope == Scope::all ? 0 : lowest_dirty_;
    lowest_dirty_ = all_clean;
    for (StackSegment* segment = top_; segment != nullptr && segment->depth >= lowest;
         segment = segment->below) {
      if (!segment->dirty && scope == Scope::changed) continue;
      bool dirty = segment == top_ && registers_ != nullptr;
      for (Address at = sp_of(*segment), end = segment->end; at != end;) {
        const Closure& first = *pointer_to<Closure>(at);
        const std::size_t bytes = first.size_in_words() * word_size;
        const Word repeated = first.info()->has_length() ? 0 : first.info().header();
        // A recursion pushes one kind of frame, and then no load waits for the size before it.
        do {
          __builtin_prefetch(pointer_to<void>(at + THK_PREFETCH_DISTANCE));
          dirty |= scan(*pointer_to<const Closure>(at));
          at += bytes;
        } while (at != end && *pointer_to<Word>(at) == repeated);
      }
      segment->dirty = dirty;
      if (dirty) lowest_dirty_ = segment->depth;
    }
  }

  [[nodiscard]] FramePosition top() const { return {top_, sp_of(*top_)}; }
  [[nodiscard]] Address sp_of(const StackSegment& segment) const {
    return &segment == top_ && registers_ != nullptr ? registers_->sp : segment.sp;
  }
  /// The first segment shares this object's memory.
  [[nodiscard]] bool shares_memory_with(const StackSegment& segment) const {
    return address_of(&segment) == address_of(this + 1);
  }

  // For the verifier, which must check them before it calls anything else.
  [[nodiscard]] const StackSegment* top_segment() const { return top_; }
  [[nodiscard]] const detail::Registers* registers() const { return registers_; }
  const Word guard = stack_guard;

  /// Its Stack closure, or an immediate. A collection keeps this up to date, but not alive.
  Value closure;
  /// How many native calls of the trampoline began on it and have not returned.
  std::uint32_t native_runs = 0;

  // For StackSpace.
  bool is_young = false;
  bool is_listed_dirty = false;
  StackCore* next = nullptr;
  StackCore* next_dirty = nullptr;

  // For StackTracing.
  bool is_wanted = false;
  std::uint64_t reached_in = 0;
  StackCore* next_reached = nullptr;
  StackCore* next_wanted = nullptr;
  /// If it has not been reached: the lowest frame that a live thunk needs.
  FramePosition last_needed;

 private:
  static constexpr std::uint32_t all_clean = UINT32_MAX;

  void detach_closure(Status status);
  void set_sp(Address sp) { registers_ != nullptr ? registers_->sp = sp : top_->sp = sp; }
  void set_top(StackSegment& segment);
  /// Returns the segment below.
  StackSegment* free_segment(StackSegment& segment);
  void pop_segment() { set_top(*free_segment(*top_)); }

  std::atomic<Status> status_ = Status::suspended;
  SizeClass size_;
  /// The watermark: no segment of a lower depth is dirty.
  std::uint32_t lowest_dirty_ = 0;
  StackSpace& space_;
  std::atomic<MutatorId> last_runner_{};
  StackSegment* top_;
  /// Null unless it is running.
  detail::Registers* registers_ = nullptr;
};

/// Null once the stack has finished, which another thread may be seeing to.
inline StackCore* core_of(Ref<Stack> stack) {
  return std::atomic_ref{detail::payload_of<Stack>(stack.address()).core}.load(
      std::memory_order_acquire);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

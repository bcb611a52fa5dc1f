// A precise stack: a chain of segments that never move.
#pragma once

#include <cstddef>

#include "gc/memory/block_pool.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/detail/registers.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The header at the low end of a segment. Frames grow down towards it:
///
///   | StackSegment | free ... | top frame | ... | link frame |
///                  ^ limit()  ^ sp                           ^ end()
///
/// Returning to the link frame goes on in the segment below, so popping needs no check.
struct StackSegment {
  StackSegment* below;
  /// Current in all but the top segment, whose sp is in the mutator's registers.
  Address sp;
  std::size_t bytes;
  /// How many segments are below.
  std::size_t depth;
  /// Invariant [clean-segment]: a segment that is not dirty points to nothing young. The top
  /// one is always dirty.
  bool dirty;

  [[nodiscard]] Address limit() const { return address_of(this + 1); }
  [[nodiscard]] Address end() const { return address_of(this) + bytes; }
};

class Stack {
 public:
  /// With `check_every_push`, the inline check always fails, so that `stress` sees each push.
  /// Throws std::bad_alloc.
  Stack(BlockPool& pool, detail::Registers& registers, bool check_every_push);
  ~Stack();
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;

  /// The address for a new top frame, in a new segment if need be. 0 if none is to be had.
  [[nodiscard]] Address make_room(std::size_t bytes, Ceiling ceiling);

  /// Ends a root's frame. Frames above it stay, and it goes when they have.
  void end_root(Address frame);
  /// Pops link frames and ended roots until the top frame is neither.
  void drop_spent_frames();
  /// Pops everything above an earlier top.
  void unwind_to(const StackSegment* segment, Address sp);

  /// Notes a write into a segment.
  void touch(StackSegment& segment);
  /// For when nothing is young any more.
  void mark_clean();

  enum class Scope : bool { changed, all };

  /// Calls `scan(Closure& frame)` on the frames in scope. It returns whether the frame will
  /// still point to something young, in which case its segment stays dirty.
  template <class Scan>
  void scan(Scope scope, Scan&& scan) {
    const std::size_t lowest = scope == Scope::all ? 0 : lowest_dirty_;
    lowest_dirty_ = top().depth;
    for (StackSegment* segment = &top(); segment != nullptr && segment->depth >= lowest;
         segment = segment->below) {
      if (!segment->dirty && scope == Scope::changed) continue;
      bool dirty = segment == &top();
      for (Address frame = sp_of(*segment); frame != segment->end();) {
        const Closure& closure = *pointer_to<Closure>(frame);
        frame += (std::size_t{1} + closure.info()->payload_words) * word_size;
        dirty |= scan(closure);
      }
      segment->dirty = dirty;
      if (dirty) lowest_dirty_ = segment->depth;
    }
  }

  [[nodiscard]] StackSegment& top() const { return *registers_.segment; }
  [[nodiscard]] Address sp_of(const StackSegment& segment) const {
    return &segment == &top() ? registers_.sp : segment.sp;
  }
  [[nodiscard]] const StackSegment* spare() const { return spare_; }
  /// Whether a minor collection would scan the segment.
  [[nodiscard]] bool is_dirty(const StackSegment& segment) const {
    return segment.dirty && segment.depth >= lowest_dirty_;
  }

 private:
  StackSegment* obtain_segment(std::size_t depth, Ceiling ceiling);
  void free_segment(StackSegment* segment);
  void switch_to(StackSegment& segment);
  void pop_segment();

  BlockPool& pool_;
  detail::Registers& registers_;
  bool check_every_push_;
  /// The segment last popped, kept so that calls across a boundary do not allocate.
  StackSegment* spare_ = nullptr;
  /// The watermark: no segment of a lower depth is dirty.
  std::size_t lowest_dirty_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

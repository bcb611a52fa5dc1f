// The pieces that a stack is made of, and positions among their frames.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gc/memory/block_bitmap.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/core/machine.h"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Most stacks stay shallow, so a stack's segments grow through these sizes.
inline constexpr std::array<std::size_t, 4> segment_sizes{640, 2048, 8192, block_size};

// A stack lies at the start of a segment's memory, and its address must leave a blackhole's flags
// free.
static_assert(segment_sizes[0] % (std::size_t{2} * THK_INTERRUPTED) == 0);

/// An index into `segment_sizes`.
enum class SizeClass : std::uint8_t { smallest = 0, whole_block = segment_sizes.size() - 1 };

constexpr std::size_t bytes_in(SizeClass size) {
  return segment_sizes[static_cast<std::size_t>(size)];
}

/// Opens each record, so that the verifier sees a closure overflow into the block after its own.
inline constexpr auto stack_guard = static_cast<Word>(0x57AC'57AC'57AC'57AC);

/// The header at the low end of a segment. Frames grow down towards it:
///
///   | StackSegment | free ... | top frame | ... | link frame |
///                  ^ limit()  ^ sp                           ^ end
///
/// Returning to the link frame goes on in the segment below, so popping needs no check.
struct StackSegment {
  Word guard;
  StackSegment* below;
  StackCore* owner;
  /// Current in all but the top segment of a running stack, whose sp is in the registers.
  Address sp;
  Address end;
  /// More than that of the segment below.
  std::uint32_t depth;
  SizeClass size;
  /// Invariant [clean-segment]: a segment that is not dirty points to nothing young. The top one
  /// of a running stack is always dirty.
  bool dirty;

  [[nodiscard]] Address limit() const { return address_of(this + 1); }
};

/// Walks down a stack, link frames included.
struct FramePosition {
  StackSegment* segment = nullptr;
  Address address = 0;

  /// False below the last frame.
  explicit operator bool() const { return segment != nullptr; }
  [[nodiscard]] Closure& frame() const { return *pointer_to<Closure>(address); }
  [[nodiscard]] Address frame_end() const { return address + frame().size_in_words() * word_size; }

  void advance() {
    address = frame_end();
    if (address != segment->end) return;
    segment = segment->below;
    address = segment != nullptr ? segment->sp : 0;
  }

  friend bool operator==(FramePosition, FramePosition) = default;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

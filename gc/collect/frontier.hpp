// The edges between blocks that a tracer has seen and not yet followed.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "gc/memory/chunk_map.hpp"
#include "gc/threads/spin.hpp"
#include "gc/threads/work_list.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

inline constexpr Address cache_line = 64;

/// A slot that was listed twice may hold a copy, a static or an immediate by its second turn.
inline BlockState state_of_target(Value slot) {
  return slot.is_pointer() ? state_of(slot.bits()) : BlockState::no_closures;
}

/// A slot is first *listed*, on a stack. Then it is *queued*: its closure is prefetched, and it
/// waits its turn, so that many misses overlap.
template <bool IsInTeam>
class Frontier {
 public:
  static constexpr std::size_t queue_size = 64;
  /// The queue is topped up from this many. A prefetch waits for its address to be translated, and
  /// only those that are close together wait at once.
  static constexpr std::size_t low_water = 32;

  explicit Frontier(WorkList& work) : bottom_{work.between_blocks.data()} {}

  [[nodiscard]] std::size_t listed() const { return static_cast<std::size_t>(top_ - bottom_); }
  /// The oldest first.
  [[nodiscard]] std::span<Value*> list() const { return {bottom_, top_}; }
  [[gnu::always_inline]] void push(Value& slot) { *top_++ = &slot; }
  /// With no branch to mispredict.
  [[gnu::always_inline]] void push_if(bool is_wanted, Value& slot) {
    *top_ = &slot;
    top_ += is_wanted ? 1 : 0;
  }
  /// For when the work list has been filled or emptied by another.
  void set_listed(std::size_t count) { top_ = bottom_ + count; }
  void drop_oldest(std::size_t count) { top_ = std::copy(bottom_ + count, top_, bottom_); }

  [[nodiscard]] std::size_t queued() const { return in_ - out_; }
  [[gnu::always_inline]] Value& dequeue() { return *queue_[out_++ % queue_size]; }
  /// For a slot whose closure has been prefetched already.
  [[gnu::always_inline]] void requeue(Value& slot) { queue_[in_++ % queue_size] = &slot; }
  void list_last_queued() { push(*queue_[--in_ % queue_size]); }

  [[gnu::always_inline]] void refill() {
    while (top_ != bottom_ && queued() < queue_size) enqueue(**--top_);
  }

  /// Tells it about how many closures a cluster had.
  [[gnu::always_inline]] void learn(std::size_t closures) {
    long_clusters_ += (closures > 4 ? always / memory : 0) - long_clusters_ / memory;
  }

  /// Prefetches from the closure towards its children, and its mark. That is a line and a half, or
  /// two lines more while long clusters are common.
  [[gnu::always_inline]] void enqueue(Value& slot) {
    const Address address = slot.address();
    const BlockState state = state_of_target(slot);
    if (!has(state, BlockState::condemned)) return;
    const bool ascends = has(state, BlockState::parents_first);
    const Address near = ascends ? address : address + 3 * word_size - 1;
    const Address half_line = ascends ? cache_line / 2 : -(cache_line / 2);
    const Address far = near + 3 * half_line + (ascends ? -Address{1} : 1);
    __builtin_prefetch(pointer_to<void>(near));
    __builtin_prefetch(pointer_to<void>(near + 2 * half_line));
    __builtin_prefetch(pointer_to<void>(far));
    if (long_clusters_ > always / 8) {
      __builtin_prefetch(pointer_to<void>(far + 2 * half_line));
      __builtin_prefetch(pointer_to<void>(far + 4 * half_line));
    }
    const void* mark = &chunk_entry(address)->occupied[word_in_chunk(address) / 64];
    if constexpr (IsInTeam) {
      prefetch_to_own(&block_of(address).team_word);
      prefetch_to_own(has(state, BlockState::mark) ? mark : &slot);
    } else {
      __builtin_prefetch(has(state, BlockState::mark) ? mark : &slot);
    }
    requeue(slot);
  }

 private:
  static constexpr std::size_t always = 1U << 16U;
  static constexpr std::size_t memory = 256;

  /// How often the last few hundred clusters were long, out of `always`.
  std::size_t long_clusters_ = 0;
  Value** bottom_;
  Value** top_ = bottom_;
  std::size_t in_ = 0;
  std::size_t out_ = 0;
  std::array<Value*, queue_size> queue_{};
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

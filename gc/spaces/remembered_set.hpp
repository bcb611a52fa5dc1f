// The slots outside the young generation that may point into it.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include "gc/memory/chunk_map.hpp"
#include "gc/spaces/slot_group.hpp"
#include "thunkery/detail/atomic_slot.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Three levels: a list of blocks, a mask of each block's dirty cards, and a bit for each slot.
/// All three are in the descriptors, so the set needs no memory, holds no slot twice and cannot
/// overflow, and reading it costs what was written whatever the size of the closure.
///
/// Invariant [missed-field-barrier]: outside a collection, it holds every slot of an old closure or
/// a handle that points to a young closure.
class RememberedSet {
 public:
  static constexpr std::size_t words_per_card = words_per_block / 64;

  /// While this is set, several threads may add at once. Only a stopped world changes it.
  bool is_shared = false;

  /// `block` is the one that the slots themselves lie in. Requires at least one.
  void add(Block& block, SlotGroup slots) {
    if (is_shared) [[unlikely]] {
      return add_atomically(block, slots);
    }
    const std::size_t word = word_in_block(address_of(slots.first));
    block.remembered().cell(word / 64) |= slots.members << word % 64;
    if (block.cards == 0) blocks_.push_back(block);
    block.cards |= std::uint64_t{1} << word / words_per_card;
  }
  void add(SlotGroup slots) {
    if (slots.members != 0) add(block_of(address_of(slots.first)), slots);
  }
  void add(const Value& slot) { add(SlotGroup::of(slot)); }

  /// For a worker of a collection, whatever `is_shared` says.
  void add_atomically(const Value& slot) {
    add_atomically(block_of(address_of(&slot)), SlotGroup::of(slot));
  }

  void add_all(std::span<Value> slots) {
    for_each_group(slots, [&](SlotGroup group) { add(group); });
  }

  /// Adds those of `slots` that point to young closures.
  void add_young_among(std::span<Value> slots) {
    // Neighbours mostly point into the same block.
    Address block = 0;
    std::uint64_t block_is_young = 0;
    for_each_group(slots, [&](SlotGroup group) {
      std::uint64_t young = 0;
      for_each_bit(group.members, [&](std::size_t i) {
        const Value value = detail::load_acquire(group.first[i]);
        if (value.is_immediate()) return;
        if (value.bits() / block_size != block) {
          block = value.bits() / block_size;
          block_is_young = detail::is_young(value) ? 1 : 0;
        }
        young |= block_is_young << i;
      });
      add({group.first, young});
    });
  }

  /// For a word that is to stop being a slot. Its card stays dirty.
  static void remove(const Value& slot) {
    if (!thk_is_remembered(detail::to_c(slot))) return;
    std::atomic_ref{*thk_remembered_cell(detail::to_c(slot))}.fetch_and(
        ~thk_remembered_bit(detail::to_c(slot)), std::memory_order_relaxed);
  }

  [[nodiscard]] static bool contains(const Value& slot) {
    const std::size_t card = word_in_block(address_of(&slot)) / words_per_card;
    return (block_of(address_of(&slot)).cards >> card & 1U) != 0 &&
           thk_is_remembered(detail::to_c(slot));
  }

  /// Empties the set, calling `visit(SlotGroup)` on its slots. That may add slots again.
  template <class Visit>
  void drain(Visit&& visit) {
    constexpr std::size_t cells_per_card = words_per_card / 64;
    Blocks blocks = std::exchange(blocks_, {});
    while (Block* block = blocks.pop_front()) {
      for_each_bit(std::exchange(block->cards, 0), [&](std::size_t card) {
        for (std::size_t cell = card * cells_per_card; cell < (card + 1) * cells_per_card; ++cell) {
          visit(SlotGroup{pointer_to<Value>(block->address_of_word(cell * 64)),
                          std::exchange(block->remembered().cell(cell), 0)});
        }
      });
    }
  }

  void clear() {
    while (Block* block = blocks_.pop_front()) {
      block->cards = 0;
      block->remembered().clear();
    }
  }

  using Blocks = BlockChain<&Block::next_remembered>;
  [[nodiscard]] const Blocks& blocks() const { return blocks_; }

 private:
  [[gnu::noinline]] void add_atomically(Block& block, SlotGroup slots) {
    const std::size_t word = word_in_block(address_of(slots.first));
    std::atomic_ref{block.remembered().cell(word / 64)}.fetch_or(slots.members << word % 64,
                                                                 std::memory_order_relaxed);
    const std::uint64_t card = std::uint64_t{1} << word / words_per_card;
    const std::atomic_ref cards{block.cards};
    if ((cards.load(std::memory_order_relaxed) & card) != 0 ||
        cards.fetch_or(card, std::memory_order_relaxed) != 0)
      return;
    const std::scoped_lock lock{mutex_};
    blocks_.push_back(block);
  }

  Blocks blocks_;
  std::mutex mutex_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

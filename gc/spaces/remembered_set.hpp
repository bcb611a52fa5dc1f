// The slots outside the young generation that may point into it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include "gc/memory/chunk_map.hpp"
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

  /// `block` is the one that the slot itself lies in.
  void add(Block& block, const Value& slot) { add(block, word_in_block(address_of(&slot)), 1); }
  void add(const Value& slot) { add(block_of(address_of(&slot)), slot); }

  /// For a worker of a collection, whatever `is_shared` says.
  void add_atomically(const Value& slot) {
    add_atomically(block_of(address_of(&slot)), word_in_block(address_of(&slot)), 1);
  }

  void add_all(std::span<const Value> slots) {
    add_by_cell(slots,
                [](std::span<const Value> some) { return UINT64_MAX >> (64 - some.size()); });
  }

  /// Adds those of `slots` that point to young closures.
  void add_young_among(std::span<const Value> slots) {
    add_by_cell(slots, [](std::span<const Value> some) {
      std::uint64_t young = 0;
      // Neighbours mostly point into the same block.
      Address block = 0;
      std::uint64_t block_is_young = 0;
      for (std::size_t i = 0; i < some.size(); ++i) {
        const Value value = detail::load_acquire(some[i]);
        if (value.is_immediate()) continue;
        if (value.bits() / block_size != block) {
          block = value.bits() / block_size;
          block_is_young = detail::is_young(value) ? 1 : 0;
        }
        young |= block_is_young << i;
      }
      return young;
    });
  }

  /// For a word that is to stop being a slot. Its card stays dirty.
  static void remove(const Value& slot) {
    if (!thk_is_remembered(detail::to_c(slot))) return;
    const std::size_t word = word_in_block(address_of(&slot));
    std::atomic_ref{block_of(address_of(&slot)).remembered().cell(word / 64)}.fetch_and(
        ~(std::uint64_t{1} << word % 64), std::memory_order_relaxed);
  }

  [[nodiscard]] static bool contains(const Value& slot) {
    const std::size_t card = word_in_block(address_of(&slot)) / words_per_card;
    return (block_of(address_of(&slot)).cards >> card & 1U) != 0 &&
           thk_is_remembered(detail::to_c(slot));
  }

  /// Empties the set, calling `visit(Value&)` on each slot. That may add slots again.
  template <class Visit>
  void drain(Visit&& visit) {
    constexpr std::size_t cells_per_card = words_per_card / 64;
    Blocks blocks = std::exchange(blocks_, {});
    while (Block* block = blocks.pop_front()) {
      for_each_bit(std::exchange(block->cards, 0), [&](std::size_t card) {
        for (std::size_t cell = card * cells_per_card; cell < (card + 1) * cells_per_card; ++cell) {
          auto* slots = pointer_to<Value>(block->address_of_word(cell * 64));
          for_each_bit(std::exchange(block->remembered().cell(cell), 0),
                       [&](std::size_t bit) { visit(slots[bit]); });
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
  /// `choose(std::span<const Value>)` gives a bit for each of the slots that share a cell of the
  /// bitmap.
  void add_by_cell(std::span<const Value> slots, auto choose) {
    while (!slots.empty()) {
      const Address first = address_of(slots.data());
      const std::size_t word = word_in_block(first);
      const std::size_t count = std::min(slots.size(), 64 - word % 64);
      if (const std::uint64_t chosen = choose(slots.first(count)))
        add(block_of(first), word, chosen);
      slots = slots.subspan(count);
    }
  }

  /// Bit i of `slots` stands for `word + i`, which is in the same cell of the bitmap.
  void add(Block& block, std::size_t word, std::uint64_t slots) {
    if (is_shared) [[unlikely]] {
      return add_atomically(block, word, slots);
    }
    block.remembered().cell(word / 64) |= slots << word % 64;
    if (block.cards == 0) blocks_.push_back(block);
    block.cards |= std::uint64_t{1} << word / words_per_card;
  }

  [[gnu::noinline]] void add_atomically(Block& block, std::size_t word, std::uint64_t slots) {
    std::atomic_ref{block.remembered().cell(word / 64)}.fetch_or(slots << word % 64,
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

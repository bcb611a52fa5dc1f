// The process-wide map from an address to its block, and the write barrier, which reads it.
#pragma once

#include "thunkery/core/mutator.h"

THK_BEGIN_DECLARATIONS

enum {
  THK_CHUNK_SIZE = 2 << 20,
  THK_BLOCKS_PER_LEAF = (UINT64_C(1) << 32) / THK_BLOCK_SIZE,
  THK_CHUNKS_PER_LEAF = (UINT64_C(1) << 32) / THK_CHUNK_SIZE,
  THK_LEAF_COUNT = THK_WORD_SIZE == 8 ? 1 << 16 : 1
};

/// The bits of a block's state that fast paths read.
enum { THK_BLOCK_YOUNG = 1, THK_BLOCK_OLD = 2, THK_BLOCK_STACKS = 32 };

/// Describes 4 GiB of addresses.
typedef struct thk_leaf {
  uint8_t states[THK_BLOCKS_PER_LEAF];
  void* chunks[THK_CHUNKS_PER_LEAF];
  /// Each chunk's bitmap of the slots that are in the remembered set.
  uint64_t* remembered[THK_CHUNKS_PER_LEAF];
} thk_leaf;

/// With 32-bit words this is the whole map. With 64-bit words it stays empty and stands for every
/// missing leaf: the root holds distances from it, so a lookup needs no branch and cannot fault.
extern thk_leaf thk_default_leaf THK_LINK(thk_default_leaf);
extern thk_atomic thk_leaf_distances[THK_LEAF_COUNT] THK_LINK(thk_leaf_distances);

THK_INLINE thk_atomic* thk_distance_to_leaf(uintptr_t address) {
  return &thk_leaf_distances[(size_t)((uint64_t)address >> 32) % THK_LEAF_COUNT];
}

THK_INLINE thk_leaf* thk_leaf_of(uintptr_t address) {
  if (THK_WORD_SIZE < 8) return &thk_default_leaf;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return (thk_leaf*)((uintptr_t)&thk_default_leaf +
                     thk_load_relaxed(thk_distance_to_leaf(address)));
}

/// Any address will do, tagged or not.
THK_INLINE uint8_t* thk_block_state(uintptr_t address) {
  return &thk_leaf_of(address)->states[(uint32_t)address / THK_BLOCK_SIZE];
}

THK_INLINE size_t thk_chunk_index(uintptr_t address) { return (uint32_t)address / THK_CHUNK_SIZE; }

THK_INLINE bool thk_is_young(thk_value value) {
  return !thk_is_immediate(value) && (*thk_block_state(value.bits) & THK_BLOCK_YOUNG) != 0;
}

/// The 64 bits of the remembered set that have the one for `slot`, which must be in a heap.
THK_INLINE uint64_t* thk_remembered_cell(const thk_value* slot) {
  const uintptr_t address = (uintptr_t)slot;
  return thk_leaf_of(address)->remembered[thk_chunk_index(address)] +
         address % THK_CHUNK_SIZE / THK_WORD_SIZE / 64;
}

THK_INLINE uint64_t thk_remembered_bit(const thk_value* slot) {
  return UINT64_C(1) << (uintptr_t)slot / THK_WORD_SIZE % 64;
}

THK_INLINE bool thk_is_remembered(const thk_value* slot) {
  const uint64_t bits = __atomic_load_n(thk_remembered_cell(slot), __ATOMIC_RELAXED);
  return (bits & thk_remembered_bit(slot)) != 0;
}

void thk_remember(const thk_value* slot) THK_NOEXCEPT THK_LINK(thk_remember);

/// The write barrier, which comes before `value` is stored in `slot`, a field of `closure`.
/// False if that is not a closure in a heap.
THK_INLINE bool thk_before_storing(const thk_mutator* mutator, thk_value closure,
                                   const thk_value* slot, thk_value value) {
  const uint8_t state = *thk_block_state(closure.bits);
  if (state == THK_BLOCK_YOUNG) return true;
  if (THK_UNLIKELY(state != THK_BLOCK_OLD)) return false;
  if (!thk_is_young(value)) return true;
  uint64_t* const cell = thk_remembered_cell(slot);
  const uint64_t bits = __atomic_load_n(cell, __ATOMIC_RELAXED);
  // Any bit of a cell shows that its card is dirty. Setting this one costs less than a branch on
  // it, which random stores would mispredict.
  if (THK_LIKELY(bits != 0 && !mutator->has_company)) {
    *cell = bits | thk_remembered_bit(slot);
  } else if ((bits & thk_remembered_bit(slot)) == 0) {
    thk_remember(slot);
  }
  return true;
}

/// Sets a slot of an old closure, or the one behind a handle, with no mutator at hand.
THK_INLINE void thk_set_old_slot(const thk_value* slot, thk_value value) {
  if (thk_is_young(value) && !thk_is_remembered(slot)) thk_remember(slot);
  thk_publish(slot, value);
}

THK_END_DECLARATIONS

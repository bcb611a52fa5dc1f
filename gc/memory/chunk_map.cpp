#include "gc/memory/chunk_map.hpp"

#include "closures/process/locks.hpp"
#include "closures/process/side_memory.hpp"

constinit thk_leaf thk_default_leaf{};
constinit thk_atomic thk_leaf_distances[THK_LEAF_COUNT]{};  // NOLINT(modernize-avoid-c-arrays)

namespace thunkery::inline THUNKERY_VARIANT {
namespace gc {
namespace {

// Leaves are never freed, so readers need no lock. An entry passes from one heap to the next with
// its addresses, and the lock orders their writes.
bool ensure_leaf(Address address) {
  if (word_size < 8) return true;
  thk_atomic& distance = *thk_distance_to_leaf(address);
  if (distance.load() != 0) return true;
  auto leaf = make_zeroed<thk_leaf>();
  if (leaf == nullptr) return false;
  distance.store(address_of(leaf.release()) - address_of(&thk_default_leaf));
  return true;
}

}  // namespace

bool add_to_map(Chunk& chunk) noexcept {
  const auto lock = hold(ProcessLock::chunk_map);
  if (!ensure_leaf(chunk.start)) return false;
  chunk_entry(chunk.start) = &chunk;
  thk_leaf_of(chunk.start)->remembered[thk_chunk_index(chunk.start)] = chunk.remembered.data();
  return true;
}

void remove_from_map(const Chunk& chunk) noexcept {
  const auto lock = hold(ProcessLock::chunk_map);
  chunk_entry(chunk.start) = nullptr;
  std::fill_n(&state_of(chunk.start), blocks_per_chunk, BlockState::no_closures);
}

}  // namespace gc
}  // namespace thunkery::inline THUNKERY_VARIANT

#include "gc/memory/chunk_map.hpp"

#include <mutex>

#include "closures/side_memory.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

constinit detail::ChunkMapLeaf detail::default_leaf{};
constinit decltype(detail::leaf_distances) detail::leaf_distances{};

namespace gc {
namespace {

// Leaves are never freed, so readers need no lock. Each entry has one writer: the chunk's heap.
bool ensure_leaf(Address address) {
  if (word_size < 8) return true;
  static constinit std::mutex mutex;
  const std::scoped_lock lock{mutex};
  std::atomic<Address>& distance = detail::leaf_distances[detail::leaf_index(address)];
  if (distance != 0) return true;
  auto leaf = make_zeroed<detail::ChunkMapLeaf>();
  if (leaf == nullptr) return false;
  distance = address_of(leaf.release()) - address_of(&detail::default_leaf);
  return true;
}

}  // namespace

bool add_to_map(Chunk& chunk) noexcept {
  if (!ensure_leaf(chunk.start)) return false;
  chunk_entry(chunk.start) = &chunk;
  detail::leaf_of(chunk.start).remembered[detail::chunk_index(chunk.start)] =
      chunk.remembered.data();
  return true;
}

void remove_from_map(const Chunk& chunk) noexcept {
  chunk_entry(chunk.start) = nullptr;
  std::fill_n(&state_of(chunk.start), blocks_per_chunk, BlockState::no_closures);
}

}  // namespace gc
}  // namespace thunkery::inline THUNKERY_VARIANT

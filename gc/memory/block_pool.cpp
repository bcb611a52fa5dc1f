#include "gc/memory/block_pool.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "closures/process/address_space.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/system/annotations.hpp"
#include "gc/system/cpus.hpp"
#include "gc/threads/helpers.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

constexpr std::uint64_t all_free = UINT64_MAX;

std::uint64_t bit_of(const Block& block) { return std::uint64_t{1} << block_in_chunk(block.start); }

std::size_t bytes_in(std::uint64_t blocks) {
  return static_cast<std::size_t>(std::popcount(blocks)) * block_size;
}

/// The bits at which `count` set bits begin.
std::uint64_t run_starts(std::uint64_t bits, std::size_t count) {
  for (std::size_t known = 1; known < count && bits != 0;) {
    const std::size_t step = std::min(known, count - known);
    bits &= bits >> step;
    known += step;
  }
  return bits;
}

auto at_or_above(SideVector<Chunk*>& chunks, Address address) {
  return std::partition_point(chunks.begin(), chunks.end(),
                              [&](const Chunk* chunk) { return chunk->start < address; });
}

void unmap(Chunk* chunk) {
  // In this order, since another heap may be given these addresses at once.
  remove_from_map(*chunk);
  mark_in_use(chunk->start, chunk_size);
  unmap_chunks(chunk->start, 1);
  SideFree{}(chunk);
}

}  // namespace

BlockPool::~BlockPool() {
  stop_faulting_in();
  std::for_each(chunks_.begin(), chunks_.end(), unmap);
}

Block* BlockPool::acquire(std::size_t count, BlockUse use, Ceiling ceiling,
                          Lane* preferred) noexcept {
  if (!stays_under(ceiling, count * block_size)) return nullptr;
  Address start = preferred != nullptr && count == 1 ? find_in_lane(*preferred) : 0;
  if (start == 0) start = find_run(count);
  if (start == 0) {
    system_refused_ = grow(chunks_for(count * block_size)) == 0;
    if (system_refused_) return nullptr;
    start = find_run(count);
  }
  if (ceiling <= reserve_from_ && !map_reserve(count * block_size)) return nullptr;
  if (use == BlockUse::stack) {
    // A stack grows down. If its blocks do too, the processor can prefetch from one into the next.
    const Chunk& chunk = *chunk_entry(start);
    start = chunk.blocks[static_cast<unsigned>(63 - std::countl_zero(chunk.free_blocks))].start;
  }
  for (std::size_t i = 0; i < count; ++i) {
    take(block_of(start + i * block_size), i == 0 ? use : BlockUse::large_tail);
  }
  Block& first = block_of(start);
  first.parents_first = first.is_pinned = first.has_shrunk = false;
  first.span = static_cast<std::uint32_t>(count);
  used_bytes_ += first.bytes();

  // Free memory that was too scattered for this request makes way for it, before it is touched.
  shrink();
  if (footprint() > max_footprint_) {
    release(first);
    shrink();
    return nullptr;
  }
  mark_in_use(first.start, first.bytes());
  peak_footprint_ = std::max(peak_footprint_, footprint());
  return &first;
}

void BlockPool::expect(Ceiling trigger, std::size_t to_space_bytes) {
  const std::size_t in_blocks = bytes_under(trigger) - std::min(bytes_under(trigger), side_bytes());
  expected_bytes_ = in_blocks + to_space_bytes;
  // That leaves the helper as long to fault it in as the mutator takes to fill twice as much.
  to_space_due_ = in_blocks - std::min(in_blocks, 2 * to_space_bytes);
}

bool BlockPool::map_reserve(std::size_t wanted) noexcept {
  if (used_bytes_ >= to_space_due_) [[unlikely]] {
    to_space_due_ = SIZE_MAX;
    grow_ahead(SIZE_MAX);
  }
  if (chunks_.size() * chunk_size >= used_bytes_ + wanted + least_reserve) return true;
  system_refused_ = !grow_ahead(8) && grow(1) == 0;
  return !system_refused_;
}

void BlockPool::take(Block& block, BlockUse use) {
  Chunk& chunk = *block.chunk;
  block.use = use;
  chunk.free_blocks &= ~bit_of(block);
  if ((chunk.discarded_blocks & bit_of(block)) == 0) return;
  chunk.discarded_blocks &= ~bit_of(block);
  resident_bytes_ += block_size;
  if (chunk.discarded_blocks == 0) advise(chunk.start, 1, Pages::huge);
}

void BlockPool::release(Block& first) noexcept {
  used_bytes_ -= first.bytes();
  mark_free(first.start, first.bytes());
  first_free_ = std::min(first_free_, first.chunk->start);
  first.set_state(BlockState::no_closures);
  first.occupied().clear();
  first.occupied_words = 0;
  for (Address address = first.start; address < first.end(); address += block_size) {
    Block& block = block_of(address);
    block.chunk->free_blocks |= bit_of(block);
    block.use = BlockUse::free;
  }
  first.span = 1;
}

void BlockPool::release_tail(Block& first, std::size_t count) noexcept {
  if (count == first.span) return;
  Block& tail = block_of(first.start + count * block_size);
  tail.span = first.span - static_cast<std::uint32_t>(count);
  first.span -= tail.span;
  release(tail);
}

void BlockPool::set_target(Ceiling target) noexcept {
  target_footprint_ = footprint_of(chunks_for(bytes_under(target)) * chunk_size);
  shrink();
}

void BlockPool::give_back_all() noexcept {
  for (std::size_t i = chunks_.size(); i-- > 0;) {
    is_surplus(*chunks_[i]) ? release_chunk(i) : discard_free_blocks(*chunks_[i]);
  }
}

void BlockPool::charge(std::size_t bytes_before, std::size_t bytes_now) noexcept {
  side_bytes_ = side_bytes_ - bytes_before + bytes_now;
  if (bytes_now <= bytes_before) return;
  shrink();
  peak_footprint_ = std::max(peak_footprint_, footprint());
}

Address BlockPool::find_in_lane(Lane& lane) {
  if (lane.count == 1) return 0;
  const auto found = std::find_if(at_or_above(chunks_, std::max(lane.from, first_free_)),
                                  chunks_.end(), [&](const Chunk* chunk) {
                                    return chunk->start / chunk_size % lane.count == lane.index &&
                                           chunk->free_blocks != 0 && chunk->discarded_blocks == 0;
                                  });
  lane.from = found == chunks_.end() ? UINTPTR_MAX : (*found)->start;
  return found == chunks_.end()
             ? 0
             : (*found)
                   ->blocks[static_cast<std::size_t>(std::countr_zero((*found)->free_blocks))]
                   .start;
}

Address BlockPool::find_run(std::size_t count) {
  auto next = std::find_if(at_or_above(chunks_, first_free_), chunks_.end(),
                           [](const Chunk* chunk) { return chunk->free_blocks != 0; });
  first_free_ = next == chunks_.end() ? UINTPTR_MAX : (*next)->start;

  // The free blocks that end the chunks before, where those adjoin this one.
  std::size_t carried = 0;
  for (Address previous_end = 0; next != chunks_.end(); ++next) {
    const Chunk& chunk = **next;
    const std::uint64_t free = chunk.free_blocks;
    if (chunk.start != previous_end) carried = 0;
    if (carried + static_cast<std::size_t>(std::countr_one(free)) >= count) {
      return chunk.start - carried * block_size;
    }
    const std::uint64_t starts = count < blocks_per_chunk ? run_starts(free, count) : 0;
    if (starts != 0) return chunk.blocks[static_cast<std::size_t>(std::countr_zero(starts))].start;
    carried = (free == all_free ? carried : 0) + static_cast<std::size_t>(std::countl_one(free));
    previous_end = chunk.start + chunk_size;
  }
  return 0;
}

bool BlockPool::grow_ahead(std::size_t most_chunks) {
  const std::size_t expected = std::min(expected_bytes_, max_capacity_) / chunk_size;
  // A small heap, or one that ends soon, holds at most half as much again as it would have.
  const std::size_t count =
      std::min({expected - std::min(expected, chunks_.size()), chunks_.size() / 2, most_chunks});
  const Address start = count > 1 && usable_cpus() > 1 ? grow(count) : 0;
  if (start == 0) return false;
  // The caller is about to touch the first.
  Helpers::fault_in_ahead(start + chunk_size, count - 1);
  return is_faulting_in_ = true;
}

void BlockPool::stop_faulting_in() {
  if (std::exchange(is_faulting_in_, false)) Helpers::stop_faulting_in();
}

Address BlockPool::grow(std::size_t count) {
  const bool tiny = chunks_.size() + count == 1;
  const Address start = map_chunks(count, tiny ? Pages::small : Pages::huge);
  if (start == 0) return 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!adopt(start + i * chunk_size)) {
      unmap_chunks(start + i * chunk_size, count - i);
      return 0;
    }
  }
  return start;
}

bool BlockPool::adopt(Address start) {
  auto chunk = make_zeroed<Chunk>();
  if (chunk == nullptr) return false;
  chunk->start = start;
  chunk->heap = &heap_;
  chunk->free_blocks = all_free;
  for (std::size_t i = 0; i < blocks_per_chunk; ++i) {
    chunk->blocks[i].start = start + i * block_size;
    chunk->blocks[i].chunk = chunk.get();
    chunk->blocks[i].span = 1;
  }
  if (!add_to_map(*chunk)) return false;
  try {
    chunks_.insert(at_or_above(chunks_, start), chunk.get());
  } catch (const std::bad_alloc&) {
    remove_from_map(*chunk);
    return false;
  }
  first_free_ = std::min(first_free_, chunk.release()->start);
  resident_bytes_ += chunk_size;
  return true;
}

bool BlockPool::holds_too_much() const {
  // The target is soft: it does not part a chunk from the last blocks that would fill it.
  return footprint() > max_footprint_ ||
         (footprint() > target_footprint_ &&
          resident_bytes_ >= used_bytes_ + chunk_size + least_reserve);
}

bool BlockPool::is_surplus(const Chunk& chunk) const {
  return chunk.free_blocks == all_free &&
         (chunks_.size() - 1) * chunk_size >= used_bytes_ + least_reserve;
}

void BlockPool::release_chunk(std::size_t index) {
  stop_faulting_in();
  Chunk* chunk = chunks_[index];
  resident_bytes_ -= bytes_in(~chunk->discarded_blocks);
  chunks_.erase(chunks_.begin() + static_cast<std::ptrdiff_t>(index));
  unmap(chunk);
}

void BlockPool::shrink() {
  for (std::size_t i = chunks_.size(); i-- > 0 && holds_too_much();) {
    if (is_surplus(*chunks_[i])) release_chunk(i);
  }
  for (std::size_t i = chunks_.size(); i-- > 0 && holds_too_much();)
    discard_free_blocks(*chunks_[i]);
}

void BlockPool::discard_free_blocks(Chunk& chunk) {
  const std::uint64_t blocks = chunk.free_blocks & ~chunk.discarded_blocks;
  if (blocks == 0) return;
  stop_faulting_in();
  // Or the kernel would fill the gaps again to make a huge page.
  advise(chunk.start, 1, Pages::small);
  for_each_bit(blocks & ~(blocks << 1U), [&](std::size_t first) {
    const auto count = static_cast<std::size_t>(std::countr_one(blocks >> first));
    discard_pages(chunk.blocks[first].start, count * block_size);
  });
  chunk.discarded_blocks |= blocks;
  resident_bytes_ -= bytes_in(blocks);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

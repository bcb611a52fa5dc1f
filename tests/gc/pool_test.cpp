#include <sys/mman.h>

#include <thread>

#include "closures/process/address_space.hpp"
#include "gc/memory/block_pool.hpp"
#include "gc/system/cpus.hpp"
#include "gc/threads/helpers.hpp"
#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

TEST(Pool, LanesShareNoChunkUntilOneRunsOut) {
  Heap owner{options_from("")};
  constexpr gc::Ceiling all{4 * gc::chunk_size};
  gc::BlockPool pool{owner.core(), all, gc::Ceiling{0}, all};
  pool.release(*pool.acquire(4 * gc::blocks_per_chunk, gc::BlockUse::large, all));
  gc::Lane odd{.index = 1, .count = 2};
  for (std::size_t i = 0; i < 4 * gc::blocks_per_chunk; ++i) {
    const gc::Block* block = pool.acquire(1, gc::BlockUse::small, all, &odd);
    ASSERT_NE(block, nullptr);
    ASSERT_EQ(block->start / gc::chunk_size % 2, i < 2 * gc::blocks_per_chunk ? 1U : 0U);
  }
}

// Compaction plans on that room, and gains nothing if it runs out.
TEST(Pool, TheRoomThatItClaimsAmongScatteredChunksIsAllThere) {
  Heap owner{options_from("")};
  constexpr std::size_t capacity = 3 * gc::chunk_size;
  constexpr gc::Ceiling all{capacity};
  gc::BlockPool pool{owner.core(), all, gc::Ceiling{0}, all};
  const auto fill = [&] {
    std::vector<gc::Block*> blocks;
    while (gc::Block* block = pool.acquire(1, gc::BlockUse::small, all)) blocks.push_back(block);
    return blocks;
  };
  for (gc::Block* block : fill()) {
    if (block->start % mib != 0) pool.release(*block);
  }
  ASSERT_NE(pool.acquire(40, gc::BlockUse::large, all), nullptr);
  ASSERT_EQ(pool.chunks().size(), 4U);
  const std::size_t room = capacity - pool.charged_bytes();
  EXPECT_EQ(fill().size() * gc::block_size, room);
}

TEST(Pool, ToSpaceIsMappedShortlyBeforeItsCollection) {
  if (gc::usable_cpus() == 1) GTEST_SKIP() << "no helper would fault it in";
  Heap owner{options_from("")};
  constexpr gc::Ceiling all{64 * gc::chunk_size};
  gc::BlockPool pool{owner.core(), all, all, all};
  const auto chunks_once_using = [&](std::size_t chunks) {
    while (pool.used_bytes() < chunks * gc::chunk_size &&
           pool.acquire(1, gc::BlockUse::small, all) != nullptr)
      continue;
    return pool.chunks().size();
  };
  const gc::Ceiling trigger{20 * gc::chunk_size};
  pool.expect(trigger, 0);
  ASSERT_EQ(chunks_once_using(15), 19U);
  pool.expect(trigger, 2 * gc::chunk_size);
  EXPECT_EQ(chunks_once_using(16), 19U);
  EXPECT_EQ(chunks_once_using(17), 22U);
}

TEST(Pool, AHelperFaultsChunksInAndChangesNoByte) {
  const Address start = map_chunks(3, Pages::small);
  const auto is_resident = [&](std::size_t chunk) {
    unsigned char page = 0;
    return mincore(pointer_to<void>(start + chunk * gc::chunk_size), 1, &page) == 0 &&
           page % 2 == 1;
  };
  fault_in(start, 1);
  if (is_resident(0)) {
    *pointer_to<int>(start) = 42;
    gc::Helpers::fault_in_ahead(start, 2);
    while (!is_resident(1)) std::this_thread::yield();
    gc::Helpers::stop_faulting_in();
    EXPECT_EQ(*pointer_to<int>(start), 42);
    EXPECT_FALSE(is_resident(2));
    return unmap_chunks(start, 3);
  }
  unmap_chunks(start, 3);
  GTEST_SKIP() << "this kernel has no MADV_POPULATE_WRITE";
}

}  // namespace
}  // namespace thunkery::test

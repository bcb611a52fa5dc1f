#include "closures/process/address_space.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <bitset>
#include <cerrno>
#include <new>

#include "closures/process/locks.hpp"
#include "thunkery/detail/chunk_map.hpp"
#include "thunkery/errors.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

using detail::chunk_size;

constexpr std::size_t round_up(std::size_t n, std::size_t unit) {
  return (n + unit - 1) / unit * unit;
}

Address map(Address at, std::size_t bytes, int flags) {
  void* memory = mmap(pointer_to<void>(at), bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return memory == MAP_FAILED ? 0 : address_of(memory);  // NOLINT(performance-no-int-to-ptr)
}

void unmap(Address start, std::size_t bytes) {
  // It fails if that would split a mapping beyond vm.max_map_count. Then only addresses are lost.
  if (bytes != 0 && munmap(pointer_to<void>(start), bytes) != 0) discard_pages(start, bytes);
}

Address map_anywhere(std::size_t count) {
  const std::size_t bytes = count * chunk_size;
  const Address mapped = map(0, bytes + chunk_size, 0);
  if (mapped == 0) return 0;
  // The highest aligned part. Linux maps downwards, so this adjoins the chunk mapped before it,
  // and large closures can span the two.
  const Address start = round_up(mapped + 1, chunk_size);
  unmap(mapped, start - mapped);
  unmap(start + bytes, mapped + chunk_size - start);
  return start;
}

/// The region of compact words. Nothing is reserved: chunks are mapped where they fit.
class LowRegion {
 public:
  Address take(std::size_t count) {
    const auto lock = hold(ProcessLock::low_region);
    std::size_t run = 0;
    for (std::size_t index = first_chunk; index < taken_.size(); ++index) {
      run = taken_[index] ? 0 : run + 1;
      if (run < count) continue;
      const Address wanted = (index + 1 - count) * chunk_size;
      const Address mapped = map(wanted, count * chunk_size, MAP_FIXED_NOREPLACE);
      if (mapped == wanted) {
        set(wanted, count, true);
        return wanted;
      }
      if (mapped == 0 && errno != EEXIST) return 0;
      // A kernel that does not know the flag takes the address as a hint.
      if (mapped != 0) unmap(mapped, count * chunk_size);
    }
    return 0;
  }

  void give_back(Address start, std::size_t count) {
    const auto lock = hold(ProcessLock::low_region);
    set(start, count, false);
  }

 private:
  void set(Address start, std::size_t count, bool taken) {
    for (std::size_t i = 0; i < count; ++i) taken_[start / chunk_size + i] = taken;
  }

  // Small numbers are never addresses, and the end of the last chunk still fits in a word.
  static constexpr std::size_t first_chunk = 8;
  std::bitset<THK_CHUNKS_PER_LEAF - 1> taken_;
};

constinit LowRegion low_region;
constinit std::atomic<std::size_t> permanent_total = 0;

}  // namespace

Address map_chunks(std::size_t count, Pages pages) noexcept {
  const Address start = uses_low_region ? low_region.take(count) : map_anywhere(count);
  if (start != 0) advise(start, count, pages);
  return start;
}

void advise(Address start, std::size_t chunks, Pages pages) noexcept {
  madvise(pointer_to<void>(start), chunks * chunk_size,
          pages == Pages::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void fault_in(Address start, std::size_t bytes) noexcept {
  constexpr int populate_write = 23;  // which the C library names only from version 2.35
  madvise(pointer_to<void>(start), bytes, populate_write);
}

void discard_pages(Address start, std::size_t bytes) noexcept {
  const auto page = static_cast<std::size_t>(getpagesize());
  const Address first = round_up(start, page);
  const Address end = (start + bytes) / page * page;
  if (first < end) madvise(pointer_to<void>(first), end - first, MADV_DONTNEED);
}

void unmap_chunks(Address start, std::size_t count) noexcept {
  unmap(start, count * chunk_size);
  if (uses_low_region) low_region.give_back(start, count);
}

Address allocate_permanent(std::size_t bytes) {
  static constinit Address next = 0;
  static constinit std::size_t left = 0;

  bytes = round_up(bytes, 8);
  const auto lock = hold(ProcessLock::permanent_memory);
  if (bytes > left) {
    const std::size_t size = round_up(bytes, chunk_size);
    const Address start = map_chunks(size / chunk_size, Pages::small);
    if (start == 0) {
      throw HeapExhausted{
          uses_low_region
              ? "thunkery: the compact variant keeps its tables and statics below 4 GiB, and no "
                "memory there is to be had: that range is full, or something else has mapped it"
              : "thunkery: the system has no memory for tables and statics"};
    }
    next = start;
    left = size;
  }
  left -= bytes;
  next += bytes;
  permanent_total += bytes;
  return next - bytes;
}

std::size_t permanent_bytes() noexcept { return permanent_total; }

}  // namespace thunkery::inline THUNKERY_VARIANT

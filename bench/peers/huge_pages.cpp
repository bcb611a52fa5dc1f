// Preloaded into a peer, this library asks for transparent huge pages on every anonymous mapping.
// Thunkery asks for them itself, and so does Java. Boehm, OCaml and GHC have no such option.
//
// Asking is not enough for GHC. It reserves a vast range, and then maps its heap there one MiB at a
// time, so no fault ever falls in a mapping that could hold a huge page. This library therefore
// makes the whole range usable at once, and skips the calls that would cut it into pieces. GHC does
// not rely on those calls to zero its memory.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace {

// No other peer reserves this much address space.
constexpr std::size_t least_ghc_heap_bytes = std::size_t{1} << 38;

std::uintptr_t ghc_heap_start = 0;
std::size_t ghc_heap_bytes = 0;

bool is_in_ghc_heap(void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - ghc_heap_start < ghc_heap_bytes;
}

}  // namespace

// The C library's header gives the parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int madvise(void* address, std::size_t bytes, int advice) noexcept {
  if (advice == MADV_DODUMP && is_in_ghc_heap(address)) return 0;
  return static_cast<int>(syscall(SYS_madvise, address, bytes, advice));
}

extern "C" void* mmap(void* address, std::size_t bytes, int protection, int flags, int file,
                      off_t offset) noexcept {
  if ((flags & MAP_FIXED) != 0 && is_in_ghc_heap(address)) return address;
  const auto result = syscall(SYS_mmap, address, bytes, protection, flags, file, offset);
  void* mapping = reinterpret_cast<void*>(result);  // NOLINT(performance-no-int-to-ptr)
  if (mapping == MAP_FAILED || (flags & MAP_ANONYMOUS) == 0) return mapping;
  madvise(mapping, bytes, MADV_HUGEPAGE);
  if (protection == PROT_NONE && bytes >= least_ghc_heap_bytes &&
      mprotect(mapping, bytes, PROT_READ | PROT_WRITE) == 0) {
    ghc_heap_start = reinterpret_cast<std::uintptr_t>(mapping);
    ghc_heap_bytes = bytes;
  }
  return mapping;
}

extern "C" void* mmap64(void* address, std::size_t bytes, int protection, int flags, int file,
                        off64_t offset) noexcept {
  return mmap(address, bytes, protection, flags, file, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

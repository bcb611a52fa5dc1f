// Preloaded into a peer, this library asks for transparent huge pages on every anonymous mapping.
// Thunkery asks for them itself, and so does Java. Boehm, OCaml and GHC have no such option.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cstddef>

// The C library's header gives the parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" void* mmap(void* address, std::size_t bytes, int protection, int flags, int file,
                      off_t offset) noexcept {
  void* mapping =
      std::bit_cast<void*>(syscall(SYS_mmap, address, bytes, protection, flags, file, offset));
  if (mapping != MAP_FAILED && (flags & MAP_ANONYMOUS) != 0) madvise(mapping, bytes, MADV_HUGEPAGE);
  return mapping;
}

extern "C" void* mmap64(void* address, std::size_t bytes, int protection, int flags, int file,
                        off64_t offset) noexcept {
  return mmap(address, bytes, protection, flags, file, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#include "machine/pages.hpp"

#include <absl/strings/str_format.h>
#include <sys/mman.h>

#include "errors.hpp"

namespace ocamlrun {

void Unmap::operator()(void* start) const { munmap(start, bytes); }

std::unique_ptr<void, Unmap> map_zeros(std::size_t bytes, std::size_t small_bytes) {
  // The system aligns a mapping to a huge page if its size is a multiple of one.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t size = bytes < huge_page / 2 ? bytes + 1 : (bytes / huge_page + 1) * huge_page;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    throw FatalError{absl::StrFormat("the system refused %d bytes for code or stack", bytes)};
  }
  madvise(start, small_bytes == 0 ? size : bytes - small_bytes, MADV_HUGEPAGE);
  return {start, Unmap{size}};
}

}  // namespace ocamlrun

// Preloaded into the program that THUNKERY_EXECUTE_ONLY names, this makes the code of all its
// objects execute-only. On x86-64 that takes protection keys. Under Valgrind the pages stay
// readable, because Valgrind reads code to translate it, and Memcheck is told to report each read
// that would have faulted.
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

namespace {

bool can_read(const void* address) {
  char bits = 0;
  if (RUNNING_ON_VALGRIND != 0) return VALGRIND_GET_VBITS(address, &bits, 1) == 1;
  // The kernel's read faults as the program's would.
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) std::abort();
  const bool is_read = write(ends[1], address, 1) == 1;
  for (const int end : ends) close(end);
  return is_read;
}

int hide_code_of(dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
  // The kernel's own object has its symbols in the same pages as its code.
  if (object->dlpi_addr == getauxval(AT_SYSINFO_EHDR)) return 0;
  for (const auto& segment : std::span{object->dlpi_phdr, object->dlpi_phnum}) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto* const code = reinterpret_cast<void*>(object->dlpi_addr + segment.p_vaddr);
    if (RUNNING_ON_VALGRIND != 0) {
      VALGRIND_MAKE_MEM_NOACCESS(code, segment.p_memsz);
    } else if (mprotect(code, segment.p_memsz, PROT_EXEC) != 0) {
      std::abort();
    }
    if (can_read(code)) return 1;
  }
  return 0;
}

[[gnu::constructor]] void hide_code() {
  // Valgrind's launcher is preloaded too.
  const char* program = secure_getenv("THUNKERY_EXECUTE_ONLY");
  if (program == nullptr || std::string_view{program} != program_invocation_name) return;
  if (dl_iterate_phdr(hide_code_of, nullptr) != 0) {
    std::fputs("skipped: code stays readable, as this machine has no protection keys\n", stderr);
    _exit(1);
  }
  std::fputs("code cannot be read\n", stderr);
}

}  // namespace

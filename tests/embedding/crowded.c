// A host that has taken the compact variant's address range before the library starts: all of it,
// or with an argument all but 64 MiB.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <sys/mman.h>
#include <thunkery/thunkery.h>

static void take_the_low_addresses(int argc, char** argv) {
  (void)argv;
  const uintptr_t first = (uintptr_t)1 << 20;
  const uintptr_t end = ((uintptr_t)1 << 32) - (argc > 1 ? (uintptr_t)64 << 20 : 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  (void)mmap((void*)first, end - first, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}
__attribute__((section(".preinit_array"),
               used)) static void (*const before_constructors)(int,
                                                               char**) = take_the_low_addresses;

int main(void) {
  thk_set_error_handler(thk_exit_on_error, NULL);
  thk_heap* heap = thk_heap_create("");
  thk_mutator* mutator = thk_mutator_create(heap);
  for (int i = 0; i < 100; ++i)
    thk_handle_create(heap, thk_make_bytes(mutator, NULL, 1 << 20, THK_MOVABLE));
}

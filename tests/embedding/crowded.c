// A host that has taken all of the compact variant's address range before the library starts.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <sys/mman.h>
#include <thunkery/thunkery.h>

static void take_the_low_addresses(void) {
  const uintptr_t first = (uintptr_t)1 << 20;
  const uintptr_t end = (uintptr_t)1 << 32;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  (void)mmap((void*)first, end - first, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}
__attribute__((section(".preinit_array"),
               used)) static void (*const before_constructors)(void) = take_the_low_addresses;

int main(void) {
  thk_set_error_handler(thk_exit_on_error, NULL);
  thk_heap_destroy(thk_heap_create(""));
}

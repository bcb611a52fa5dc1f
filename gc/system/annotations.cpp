#include "gc/system/annotations.hpp"

// Valgrind's requests are macros in its header, so a build without that has none.
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#define THUNKERY_VALGRIND(request) (request)
#define THUNKERY_VALGRIND_DO(request) request
#else
#define THUNKERY_VALGRIND(request) 0
#define THUNKERY_VALGRIND_DO(request)
#endif

// Weak, so that a program built with AddressSanitizer gets this from a library built without it.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, std::size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
extern "C" [[gnu::weak]] void* __asan_region_is_poisoned(void*, std::size_t);
extern "C" [[gnu::weak]] void* __asan_get_current_fake_stack();
extern "C" [[gnu::weak]] void* __asan_addr_is_in_fake_stack(void*, void*, void**, void**);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace thunkery::inline THUNKERY_VARIANT::gc {

bool is_watched() noexcept {
  return __asan_poison_memory_region != nullptr || THUNKERY_VALGRIND(RUNNING_ON_VALGRIND) != 0;
}

void mark_free(Address start, std::size_t bytes) noexcept {
  if (__asan_poison_memory_region != nullptr)
    __asan_poison_memory_region(pointer_to<void>(start), bytes);
  static_cast<void>(THUNKERY_VALGRIND(VALGRIND_MAKE_MEM_NOACCESS(start, bytes)));
}

bool would_trap(Address start, std::size_t bytes) noexcept {
  return __asan_region_is_poisoned != nullptr &&
         __asan_region_is_poisoned(pointer_to<void>(start), bytes) != nullptr;
}

void mark_in_use(Address start, std::size_t bytes) noexcept {
  if (__asan_unpoison_memory_region != nullptr)
    __asan_unpoison_memory_region(pointer_to<void>(start), bytes);
  // Not undefined, since the padding of a closure is copied and inspected like the rest.
  static_cast<void>(THUNKERY_VALGRIND(VALGRIND_MAKE_MEM_DEFINED(start, bytes)));
}

Unreported::Unreported() noexcept { THUNKERY_VALGRIND_DO(VALGRIND_DISABLE_ERROR_REPORTING); }
Unreported::~Unreported() { THUNKERY_VALGRIND_DO(VALGRIND_ENABLE_ERROR_REPORTING); }

__attribute__((no_sanitize("address"))) void for_each_fake_frame(
    Address begin, Address end, absl::FunctionRef<void(Address, Address)> visit) {
  void* frames =
      __asan_get_current_fake_stack != nullptr ? __asan_get_current_fake_stack() : nullptr;
  if (frames == nullptr) return;
  for (Address at = end / sizeof(void*) * sizeof(void*); at >= begin + sizeof(void*);) {
    at -= sizeof(void*);
    void* first = nullptr;
    void* last = nullptr;
    if (__asan_addr_is_in_fake_stack(frames, *pointer_to<void*>(at), &first, &last) != nullptr) {
      visit(address_of(first), address_of(last));
    }
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

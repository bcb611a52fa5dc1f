// Memory for the library's own tables. It comes from mimalloc, never from the host's allocator.
#pragma once

#include <absl/hash/hash.h>
#include <mimalloc.h>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "closures/process/address_space.hpp"
#include "thunkery/errors.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

// ThreadSanitizer cannot see mimalloc pass memory from one thread to another, and calls that a
// race.
#ifdef __has_feature
#define THUNKERY_HAS_FEATURE(name) __has_feature(name)
#else
#define THUNKERY_HAS_FEATURE(name) 0
#endif

namespace side_heap {
#if defined(__SANITIZE_THREAD__) || THUNKERY_HAS_FEATURE(thread_sanitizer)
inline constexpr auto allocate = std::malloc;
inline constexpr auto allocate_zeroed = std::calloc;
inline constexpr auto free = std::free;
#else
inline constexpr auto allocate = mi_malloc;
inline constexpr auto allocate_zeroed = mi_calloc;
inline constexpr auto free = mi_free;
#endif

void discard_large(void* memory, std::size_t bytes);

/// Frees memory of a known size. mimalloc would keep the pages of a large allocation, and a program
/// may go through thousands of heaps, chunks or sizes of a table.
inline void give_back(void* memory, std::size_t bytes) {
  if (bytes >= (64U << 10U)) discard_large(memory, bytes);
  free(memory);
}

/// At the end of its life, has mimalloc return the pages that small allocations have left empty.
/// That walks all of mimalloc's pages, so it waits until much has been freed.
struct Trimmer {
  Trimmer() = default;
  ~Trimmer();
  Trimmer(const Trimmer&) = delete;
  Trimmer& operator=(const Trimmer&) = delete;
};

}  // namespace side_heap

/// mimalloc's own STL allocator aborts when memory runs out; this one throws.
template <class T>
struct SideAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  SideAllocator() = default;
  template <class Other>
  SideAllocator(const SideAllocator<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(std::size_t count) {
    void* memory = side_heap::allocate(count * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    if (memory == nullptr)
      throw HeapExhausted{"thunkery: the system has no memory for a side table"};
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) {
    side_heap::give_back(memory, count * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  }

  friend bool operator==(SideAllocator, SideAllocator) = default;
};

template <class T>
using SideVector = std::vector<T, SideAllocator<T>>;

// Not Abseil's tables, which are left corrupt if their allocator throws.
template <class T>
using SideSet = std::unordered_set<T, absl::Hash<T>, std::equal_to<>, SideAllocator<T>>;

template <class Key, class T>
using SideMap = std::unordered_map<Key, T, absl::Hash<Key>, std::equal_to<>,
                                   SideAllocator<std::pair<const Key, T>>>;

struct SideFree {
  template <class T>
  void operator()(T* memory) const {
    side_heap::give_back(memory, sizeof(T));
  }
};

/// Owns an object that needs no constructor or destructor.
template <class T>
using SidePtr = std::unique_ptr<T, SideFree>;

/// Throws HeapExhausted.
template <class T>
SidePtr<T> make_side(auto... fields) {
  static_assert(std::is_trivially_destructible_v<T>);
  return SidePtr<T>{new (SideAllocator<T>{}.allocate(1)) T{fields...}};
}

/// Both are null on failure. The first touches no page of a large object.
template <class T>
SidePtr<T> make_uninitialized() noexcept {
  static_assert(std::is_trivial_v<T>);
  return SidePtr<T>{static_cast<T*>(side_heap::allocate(sizeof(T)))};
}

template <class T>
SidePtr<T> make_zeroed() noexcept {
  static_assert(std::is_trivially_destructible_v<T>);
  return SidePtr<T>{static_cast<T*>(side_heap::allocate_zeroed(1, sizeof(T)))};
}

}  // namespace thunkery::inline THUNKERY_VARIANT

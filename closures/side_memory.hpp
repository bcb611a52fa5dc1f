// Memory for the library's own tables. It comes from mimalloc, never from the host's allocator.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <mimalloc.h>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// mimalloc's own STL allocator aborts when memory runs out; this one throws.
template <class T>
struct SideAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  SideAllocator() = default;
  template <class Other>
  SideAllocator(const SideAllocator<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(std::size_t count) {
    void* memory = mi_mallocn(count, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    if (memory == nullptr) throw std::bad_alloc{};
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { mi_free(memory); }

  friend bool operator==(SideAllocator, SideAllocator) = default;
};

template <class T>
using SideVector = std::vector<T, SideAllocator<T>>;

template <class T>
using SideSet = absl::flat_hash_set<T, absl::Hash<T>, std::equal_to<>, SideAllocator<T>>;

struct SideFree {
  void operator()(void* memory) const { mi_free(memory); }
};

/// Owns an object that needs no constructor or destructor.
template <class T>
using SidePtr = std::unique_ptr<T, SideFree>;

/// Throws std::bad_alloc.
template <class T>
SidePtr<T> make_side(auto... fields) {
  static_assert(std::is_trivially_destructible_v<T>);
  return SidePtr<T>{new (SideAllocator<T>{}.allocate(1)) T{fields...}};
}

/// Null on failure.
template <class T>
SidePtr<T> make_zeroed() noexcept {
  static_assert(std::is_trivially_destructible_v<T>);
  return SidePtr<T>{static_cast<T*>(mi_zalloc(sizeof(T)))};
}

}  // namespace thunkery::inline THUNKERY_VARIANT

// Memory in which any word may or may not point into a closure.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "thunkery/heap.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Has each collection scan a range as the option `conservative` scans native stacks: whatever a
/// word there points into stays alive and in place. It is for the stacks and saved registers of
/// coroutines, and for globals. Any thread may make, change or destroy one.
class ConservativeRoots {
 public:
  ConservativeRoots(Heap& heap, std::span<const std::byte> range);
  ~ConservativeRoots();
  ConservativeRoots(const ConservativeRoots&) = delete;
  ConservativeRoots& operator=(const ConservativeRoots&) = delete;

  /// Says that a suspended stack has nothing under `address`, so that stale words there keep
  /// nothing alive. Null undoes that, and must come before the stack runs again.
  void skip_below(const void* address);

 private:
  std::shared_ptr<gc::HeapCore> heap_;
  std::size_t key_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

// Stable pointers: roots that foreign code can hold as a `void*`.
#pragma once

#include "thunkery/heap.hpp"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Keeps a value alive until free() is called on any one copy, or its heap's memory goes. None of
/// these calls collects.
class StablePointer {
 public:
  /// Throws HeapExhausted if the table cannot grow.
  StablePointer(Heap& heap, Value value);
  /// To a static closure or an immediate. It needs no heap, so it works before main, and a CAF
  /// keeps its value in every heap. Throws std::invalid_argument for a closure in a heap.
  explicit StablePointer(Value value);

  [[nodiscard]] void* token() const { return slot_; }
  static StablePointer from_token(void* token) { return StablePointer{static_cast<Value*>(token)}; }

  /// Both throw std::logic_error if it has been freed, unless its token has been given out again.
  /// Under `verify`, that is a violation.
  [[nodiscard]] Value get() const;
  void free() const;

 private:
  explicit StablePointer(Value* slot) : slot_{slot} {}

  Value* slot_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

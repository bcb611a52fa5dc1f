// A heap: the memory that its closures live in, and the collector that manages it.
#pragma once

#include <functional>
#include <memory>

#include "thunkery/options.hpp"
#include "thunkery/statistics.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Heaps are independent: a process may have many, and a closure in one never points into
/// another. If a heap is destroyed before its mutators and its roots, as a static one is at exit(),
/// its memory stays until the last of them has gone. Stable pointers do not count.
class Heap {
 public:
  /// Throws OptionError if the options, or THUNKERY_OPTIONS, are wrong, or name a file that cannot
  /// be written.
  explicit Heap(const Options& options);
  Heap() : Heap{Options{}} {}
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  /// The options in force, with the environment applied.
  [[nodiscard]] const Options& options() const;
  /// Any thread may ask. What other threads have allocated is counted up to 256 KiB late.
  [[nodiscard]] Statistics statistics() const;
  /// It is called at the end of each collection, while all threads are stopped, so it may use
  /// nothing of the heap but statistics(). An empty function removes it.
  void set_collection_listener(std::function<void(const CollectionReport&)> listener);

  /// For the library's own use.
  [[nodiscard]] gc::HeapCore& core() const { return *core_; }

 private:
  friend class gc::HeapCore;
  /// A heap that owns nothing, to stand in for one that has been destroyed.
  explicit Heap(gc::HeapCore* core) : core_{core} {}

  std::shared_ptr<gc::HeapCore> owner_;
  gc::HeapCore* core_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

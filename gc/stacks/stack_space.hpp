// A heap's stacks, and the memory that they are made of.
#pragma once

#include <array>

#include "closures/intrusive_list.hpp"
#include "gc/memory/cell_pool.hpp"
#include "gc/stacks/stack_core.hpp"
#include "gc/threads/heap_mutex.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A stack is in the generation of its closure. A minor collection looks at the young ones and at
/// those listed as dirty, so a clean old stack costs it nothing. What mutators call takes the lock.
class StackSpace {
 public:
  /// With `check_every_push`, the inline check always fails, so that `stress` and `debug` see each
  /// push.
  StackSpace(BlockPool& pool, HeapMutex& mutex, bool check_every_push);

  /// Null if there is no room. It is in no list until it is adopted.
  StackCore* create(Ceiling ceiling);
  void destroy(StackCore& stack);
  /// The same for a mutator's own stack, which is never adopted. Another thread may just have read
  /// its address in a blackhole, so its block stays a stack's until the next collection.
  StackCore* create_first(Ceiling ceiling);
  void retire_first(StackCore& stack);
  /// Puts a stack in the list of a generation.
  void adopt(StackCore& stack, bool is_young);
  /// For a stack that is not running, and so is not a root.
  void note_dirty(StackCore& stack);
  /// For when nothing is young any more.
  void promote_all();

  /// The memory for a segment; 0 if there is none.
  Address acquire(SizeClass size, Ceiling ceiling);
  void release(Address memory, SizeClass size);
  /// Gives back the blocks that hold no segment: all of them, or those that are cheap to find.
  void release_empty_blocks();
  void trim();

  [[nodiscard]] HeapMutex& mutex() const { return mutex_; }
  [[nodiscard]] bool checks_every_push() const { return check_every_push_; }
  [[nodiscard]] const auto& cell_pools() const { return cells_; }
  [[nodiscard]] const Block* spare() const { return spare_; }
  [[nodiscard]] const BlockList& retired() const { return retired_; }

  IntrusiveList<StackCore> young;
  IntrusiveList<StackCore> old;
  /// Invariant [missed-root-barrier]: it holds every old stack that is dirty and is not running.
  IntrusiveList<StackCore, &StackCore::next_dirty> dirty;

 private:
  BlockPool& pool_;
  HeapMutex& mutex_;
  bool check_every_push_;
  std::array<CellPool, static_cast<std::size_t>(SizeClass::whole_block)> cells_;
  /// The block last released, kept so that calls across a boundary do not go to the pool.
  Block* spare_ = nullptr;
  BlockList retired_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

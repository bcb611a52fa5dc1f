// Which stacks survive a collection, and how much of each.
#pragma once

#include <cstdint>

#include "gc/collect/plan.hpp"
#include "gc/roots/tracing.hpp"
#include "gc/stacks/stack_space.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A stack whose closure is reached survives whole. Any other can never be resumed, but a live
/// thunk that it was evaluating still needs the frames down to its update frame. Those alone are
/// kept, as a frozen stack.
class StackTracing {
 public:
  StackTracing(StackSpace& space, Extent extent, std::uint64_t collection);

  /// For a stack in use, or one whose closure has been reached.
  void reach(StackCore& stack);
  /// For the owner of a blackhole that has been reached.
  void want(StackCore& stack);

  /// Each of these two does some of its work, and is false if there was none.
  bool trace_reached(Tracing& tracing);
  bool trace_wanted(Tracing& tracing);

  void sweep();

 private:
  void sweep(StackCore& stack);

  StackSpace& space_;
  bool major_;
  std::uint64_t collection_;
  IntrusiveList<StackCore, &StackCore::next_reached> reached_;
  IntrusiveList<StackCore, &StackCore::next_wanted> wanted_;
  /// The old stacks that were dirty, or in use.
  IntrusiveList<StackCore, &StackCore::next_reached> scanned_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

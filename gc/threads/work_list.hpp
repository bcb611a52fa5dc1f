// The slots that the tracer has seen and not yet followed.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "thunkery/closure.hpp"
#include "thunkery/core/mutator.h"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Storage for stacks of fixed size, so that tracing never allocates. One block has at most
/// `slots_per_block` slots, so none needs a check while a block is being traced.
struct WorkList {
  static constexpr std::size_t slots_per_block = THK_BLOCK_SIZE / word_size;
  /// Past this, the older slots are moved to the remembered set.
  static constexpr std::size_t soft_capacity = 16'384;

  std::array<Value*, slots_per_block> cluster_slots;
  std::array<const Closure*, slots_per_block> cluster_closures;
  std::array<Value*, soft_capacity + slots_per_block> between_blocks;
  /// In the leader's: the slots that one worker of its team has put out for another.
  std::array<Value*, soft_capacity / 4> offered;
};

/// A stack of pointers whose top is a local variable, so that following a list does not wait for
/// each link to go to memory and back.
template <class Pointer>
class TopCachedStack {
 public:
  explicit TopCachedStack(Pointer* storage) : rest_{storage} {}

  [[nodiscard]] bool empty() const { return top_ == nullptr; }
  void push(Pointer item) { *rest_++ = std::exchange(top_, item); }
  /// Requires that it is not empty.
  void push_second(Pointer item) { *rest_++ = item; }
  [[nodiscard]] Pointer top() const { return top_; }
  Pointer pop() { return std::exchange(top_, *--rest_); }

 private:
  Pointer top_ = nullptr;
  Pointer* rest_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// The part of a mutator that inline code reads and writes.
#pragma once

#include <atomic>
#include <span>

#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace gc {
struct StackSegment;
}

namespace detail {

class KeepAlive;

/// How far ahead of the heap and stack pointers memory is fetched.
inline constexpr Address prefetch_distance = 1536;

struct Registers {
  /// The next free byte of the allocation area.
  Address hp = 0;
  /// Allocation may not pass this. Any thread zeroes it to get the mutator's attention.
  std::atomic<Address> limit = 0;
  /// The limit for checks that run no handler. A request that they would pass over leaves it be.
  std::atomic<Address> quiet_limit = 0;
  /// The header of the top frame. The stack grows down.
  Address sp = 0;
  Address stack_limit = 0;
  /// The limit for update frames: the same, or the highest address if claiming a thunk needs care.
  Address update_limit = 0;
  bool claims_need_care = false;
  gc::StackSegment* segment = nullptr;
  /// The state of the thunks that the running stack is evaluating.
  Value blackhole;
  /// Steps are taken while their code is above this: 0, or the highest address to stop them.
  std::atomic<Address> trap = 0;
  KeepAlive* kept = nullptr;
  /// If not, the thread is in a foreign call or is parked, and others may collect.
  std::atomic<bool> is_inside = true;
  /// Whether leaving should first make every inline check fail, so that a use from outside shows.
  bool checks_uses = false;

  // For a back end that keeps the limit in a register: see register_limit.hpp.
  /// Zero whenever `limit` is, and otherwise all ones.
  std::atomic<Address> limit_mask = 0;
  /// Set by that code while the register holds the limit.
  std::atomic<Address> in_managed_code = 0;
};

static_assert(std::atomic<Address>::is_always_lock_free, "Signal handlers write the limit.");

/// Makes roots of the values that a slow path was given.
class KeepAlive {
 public:
  KeepAlive(Registers& registers, std::span<Value> values)
      : registers_{registers}, values_{values}, outer_{registers.kept} {
    registers.kept = this;
  }
  ~KeepAlive() { registers_.kept = outer_; }
  KeepAlive(const KeepAlive&) = delete;
  KeepAlive& operator=(const KeepAlive&) = delete;

  [[nodiscard]] std::span<Value> values() const { return values_; }
  [[nodiscard]] const KeepAlive* outer() const { return outer_; }

 private:
  Registers& registers_;
  std::span<Value> values_;
  KeepAlive* outer_;
};

}  // namespace detail
}  // namespace thunkery::inline THUNKERY_VARIANT

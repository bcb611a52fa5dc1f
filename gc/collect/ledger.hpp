// A heap's clock, and what it notes around each collection.
#pragma once

#include <chrono>
#include <functional>

#include "gc/collect/plan.hpp"
#include "thunkery/statistics.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class Ledger {
 public:
  [[nodiscard]] std::chrono::nanoseconds now() const { return Clock::now() - made_at_; }

  /// The world has been stopped, which took `stopping`.
  void begin_pause(std::chrono::nanoseconds stopping) {
    stopping_ = stopping;
    paused_ = {};
  }
  /// A stop has given way, after holding up the threads that it had stopped for `stopping`.
  static void count_fruitless_stop(HeapCore& heap, std::chrono::nanoseconds stopping);
  /// Starts the clock. The first collection of a pause is charged for stopping the world.
  [[nodiscard]] CollectionReport begin_collection(const HeapCore& heap, Extent extent);
  /// Completes the report, and adds it to the heap's counters.
  void end_collection(HeapCore& heap, const Outcome& outcome, CollectionReport& report);

  std::function<void(const CollectionReport&)> listener;

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point made_at_ = Clock::now();
  std::chrono::nanoseconds stopping_{};
  /// In the collections of the current pause.
  std::chrono::nanoseconds paused_{};
  std::uint64_t allocated_before_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// Tracing on several threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>

#include "gc/collect/discoveries.hpp"
#include "gc/collect/observer.hpp"
#include "gc/spaces/generations.hpp"
#include "gc/threads/helpers.hpp"
#include "gc/threads/work_list.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// What a tracer needs to know of its collection.
struct TracingContext {
  Generations& generations;
  Discoveries& found;
  Ceiling ceiling;
  std::uint64_t collection;
  const Observers& observers;
};

/// The collecting thread finds the roots alone, and hands the team batches of slots. Each batch is
/// traced to its end before it goes on, so nothing but the tracing loop has to be thread-safe.
///
/// Work is stolen with private deques: an idle worker raises a flag, and a busy one answers it
/// between clusters by giving up the older half of its slots. A worker locks a block for the
/// length of a cluster, so copying and marking a closure take no atomic operation.
class Team final : private Helpers::Job {
 public:
  Team(const TracingContext& context, WorkList& leaders_work, std::size_t workers);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  /// False if it would be the collecting thread alone.
  [[nodiscard]] bool has_helpers() const { return helpers_ != nullptr; }

  /// What a batch leaves for the collecting thread.
  struct Leftovers {
    BlockQueue large;
    /// Those that a worker has reached.
    EphemeronList<> ephemerons;
    /// Some slots were put in the remembered set instead of being followed.
    bool spilled = false;
    /// About how many closures were traced.
    std::size_t effort = 0;
  };

  /// Traces from the first `count` slots between blocks in `work`, which all lie in the heap.
  void trace(WorkList& work, std::size_t count, Leftovers& leftovers);

  // For the workers.

  [[nodiscard]] bool is_hungry() const { return is_hungry_.load(std::memory_order_relaxed); }
  /// Returns how many of the first slots it took.
  std::size_t offer(std::span<Value* const> slots);
  /// Guards the discoveries of stacks.
  std::mutex& discoveries_mutex() { return discoveries_mutex_; }

  /// Batches of slots that a helper took from another worker.
  [[nodiscard]] std::uint64_t steals() const { return steals_; }
  [[nodiscard]] double helpers_share() const {
    return static_cast<double>(helpers_effort_) / static_cast<double>(leftovers_.effort + 1);
  }

 private:
  void help(WorkList& work) noexcept override;
  /// Moves offered slots to `work`, and counts the caller as busy if there were any.
  std::size_t take(WorkList& work, bool is_helper);
  void finish_batch(Leftovers& leftovers, bool is_helper);

  const TracingContext& context_;
  std::size_t workers_;
  Helpers* helpers_;

  // Each of these has its cache line, as busy workers read the first and idle ones the second.
  alignas(64) std::atomic<bool> is_hungry_ = true;
  alignas(64) std::atomic<std::size_t> offered_count_ = 0;
  std::atomic<std::size_t> busy_ = 0;
  std::atomic<bool> is_over_ = false;

  alignas(64) std::mutex mutex_;
  std::span<Value*> offered_;
  Leftovers leftovers_;
  std::uint64_t steals_ = 0;
  std::size_t helpers_effort_ = 0;
  std::mutex discoveries_mutex_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// The process's collector threads. They start when they are first needed, and sleep when idle.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

#include "gc/threads/work_list.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class Helpers {
 public:
  class Job {
   public:
    /// Returns when it runs out of work.
    virtual void help(WorkList& work) noexcept = 0;

   protected:
    ~Job() = default;
  };

  /// Null if another heap has them. A child of fork() gets new ones.
  static Helpers* hire(Job& job) noexcept;
  /// Has one more thread call the job, unless `most` are at it already or none can be started.
  void call_one(std::size_t most) noexcept;
  /// Waits for those that have begun the job to return from it.
  void dismiss() noexcept;

  /// Has an idle thread take the page faults of fresh chunks, lowest first, in place of any that it
  /// was given before.
  static void fault_in_ahead(Address start, std::size_t chunks) noexcept;
  /// Before such a chunk is given back.
  static void stop_faulting_in() noexcept;

 private:
  bool start_thread();
  [[nodiscard]] bool has_a_chunk_to_fault_in() const {
    return chunks_ahead_ != 0 && faulting_ == 0;
  }
  [[noreturn]] void serve(WorkList& work);

  std::mutex mutex_;
  std::condition_variable called_;
  std::condition_variable returned_;
  Job* job_ = nullptr;
  std::size_t threads_ = 0;
  std::size_t calls_ = 0;
  std::atomic<std::size_t> working_ = 0;
  Address next_ahead_ = 0;
  std::size_t chunks_ahead_ = 0;
  /// The chunk that a thread is faulting in, or 0.
  Address faulting_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

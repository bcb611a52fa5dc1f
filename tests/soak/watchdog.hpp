// Notices a hang, prints every thread's backtrace, and aborts.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace thunkery::test {

/// It counts its own ticks and reads no clock, so a process that is stopped for a while, by a
/// debugger or by job control, is not taken for hung.
class Watchdog {
 public:
  explicit Watchdog(std::chrono::milliseconds patience);

  /// Any thread may report progress.
  void feed() { fed_at_ = ticks_.load(); }
  [[nodiscard]] std::chrono::milliseconds running_time() const { return tick * ticks_.load(); }

 private:
  static constexpr std::chrono::milliseconds tick{50};

  std::atomic<long> ticks_ = 0;
  std::atomic<long> fed_at_ = 0;
  std::jthread thread_;
};

}  // namespace thunkery::test

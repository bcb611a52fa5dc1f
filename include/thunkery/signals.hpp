// Operating-system signals, served at a mutator's checks. Nothing is installed unless it is asked
// for.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "thunkery/mutator.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// While it exists, the signal is counted, on whichever thread it lands, and `handler` is called
/// at the mutator's next poll() or interruptible check with the number received since the last
/// call. Signal handlers do not nest. Make and destroy it on the mutator's thread.
class SignalHandler {
 public:
  using Function = std::function<void(Mutator&, std::uint64_t count)>;

  /// Throws std::invalid_argument for a signal that cannot be deferred, and std::logic_error if
  /// the signal has a SignalHandler already.
  SignalHandler(Mutator& mutator, int signal, Function handler);
  /// Puts back the action that the signal had. Those not yet handled are dropped.
  ~SignalHandler();
  SignalHandler(const SignalHandler&) = delete;
  SignalHandler& operator=(const SignalHandler&) = delete;

  /// Has the system send the signal this often; zero stops that, as a fork does in the child.
  /// Throws std::invalid_argument if it is negative, and std::system_error.
  void set_interval(std::chrono::nanoseconds interval);

  [[nodiscard]] std::uint64_t received() const;
  [[nodiscard]] std::uint64_t handled() const;

 private:
  int signal_;
};

/// A section in which no handler of any kind, and no finalizer, runs. Sections nest. What arrives
/// meanwhile is served at the first check after the outermost.
class Masked {
 public:
  explicit Masked(Mutator& mutator) : mutator_{mutator} { mutator.mask(); }
  ~Masked() { mutator_.unmask(); }
  Masked(const Masked&) = delete;
  Masked& operator=(const Masked&) = delete;

 private:
  Mutator& mutator_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

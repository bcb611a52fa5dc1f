// The random mutator's signals.
#include <chrono>
#include <csignal>
#include <ctime>
#include <thread>

#include "tests/model/api.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

/// Nothing else in the tests, the fuzzer or the soak sends this.
constexpr int counted_signal = SIGVTALRM;

/// A handler of either API, which adds up the counts that it is given.
class SignalCounter {
 public:
  SignalCounter(Mutator& mutator, bool in_c) {
    if (!in_c) {
      cpp_.emplace(mutator, counted_signal,
                   [this](Mutator& /*mutator*/, std::uint64_t count) { seen_ += count; });
      return;
    }
    const auto add = [](thk_mutator* /*mutator*/, std::uint64_t count, void* seen) {
      *static_cast<std::uint64_t*>(seen) += count;
      return true;
    };
    c_ = owned(thk_signal_create(&mutator.registers(), counted_signal, add, &seen_),
               thk_signal_destroy);
  }

  void set_interval(std::chrono::nanoseconds interval) {
    if (cpp_) return cpp_->set_interval(interval);
    unless_failed(thk_signal_set_interval(c_.get(), interval.count()));
  }
  [[nodiscard]] std::uint64_t received() const {
    return cpp_ ? cpp_->received() : thk_signal_received(c_.get());
  }
  [[nodiscard]] std::uint64_t handled() const {
    return cpp_ ? cpp_->handled() : thk_signal_handled(c_.get());
  }
  [[nodiscard]] std::uint64_t seen() const { return seen_; }

 private:
  std::uint64_t seen_ = 0;
  std::optional<SignalHandler> cpp_;
  std::shared_ptr<thk_signal> c_;
};

}  // namespace

void RandomMutator::take_signals() {
  // A signal has one handler in a process, and the poll below may run nested operations.
  if (!is_alone() || nesting_ != 0) return;
  SignalCounter counter{mutator_, in_c()};
  const std::size_t sent = 1 + below(3);
  for (std::size_t i = 0; i < sent; ++i) std::raise(counted_signal);
  require(counter.received() == sent, "a signal was lost or invented");
  if (one_in(4)) {
    counter.set_interval(std::chrono::microseconds{500});
    // Counted in turns, as the process may be stopped for any length of time.
    for (int turns = 0; counter.received() == sent; ++turns) {
      require(turns < 100'000, "a timer did not tick");
      std::this_thread::sleep_for(std::chrono::microseconds{100});
    }
    counter.set_interval({});
  }
  stir();
  require(counter.handled() == 0, "a signal was handled outside a poll");
  const std::uint64_t due = counter.received();
  api().poll();
  require(counter.seen() >= due && counter.seen() == counter.handled(),
          "a signal was not handled once");
}

/// The model has no assembly, so it holds the signal back and takes it itself.
void RandomMutator::limit_in_a_register() {
#ifdef __x86_64__
  // Other threads' requests would send it too.
  if (!is_alone()) return;
  sigset_t held;
  sigset_t before;
  sigemptyset(&held);
  sigaddset(&held, SIGURG);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  const absl::Cleanup unblock = [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };
  const auto request_sends_it = [&] {
    const timespec at_once{};
    sigtimedwait(&held, nullptr, &at_once);
    api().preempt();
    return sigtimedwait(&held, nullptr, &at_once) == SIGURG;
  };
  {
    const Owned limit = in_c() ? Owned{owned(thk_register_limit_create(c_mutator_, REG_R14, SIGURG),
                                             thk_register_limit_destroy)}
                               : std::make_shared<RegisterLimit>(mutator_, REG_R14);
    stir();
    require(request_sends_it() && c_mutator_->limit_mask.load() == 0,
            "a request would not reach the limit's register");
  }
  require(!request_sends_it(), "a register's limit outlasted its end");
#endif
}

}  // namespace thunkery::test

// Many runtimes call exit() with their heap still in place.
#include <unistd.h>

#include <cstdlib>
#include <set>

#include "closures/process/lasting.hpp"
#include "closures/process/locks.hpp"
#include "gc/heap_core.hpp"
#include "verify/profiling/profiling.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

class ExitWatch final : public gc::Observer {
 public:
  explicit ExitWatch(gc::HeapCore& heap) : heap_{heap} {
    const auto lock = hold(ProcessLock::exit_watches);
    all().insert(this);
  }
  ~ExitWatch() override {
    const auto lock = hold(ProcessLock::exit_watches);
    all().erase(this);
  }
  ExitWatch(const ExitWatch&) = delete;
  ExitWatch& operator=(const ExitWatch&) = delete;

 private:
  /// Requires the lock.
  static std::set<ExitWatch*>& all() {
    struct Watches : std::set<ExitWatch*> {
      Watches() { std::atexit(end_all); }
    };
    static constinit Lasting<Watches> watches;
    return *watches;
  }

  static void end_all() {
    const auto lock = hold(ProcessLock::exit_watches);
    for (const ExitWatch* watch : all()) {
      // In a forked child, the heap's mutex may belong to a thread that is not there.
      if (watch->process_ == getpid()) watch->heap_.end_observation();
    }
  }

  gc::HeapCore& heap_;
  pid_t process_ = getpid();
};

}  // namespace

std::unique_ptr<gc::Observer> make_exit_watch(gc::HeapCore& heap) {
  return std::make_unique<ExitWatch>(heap);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

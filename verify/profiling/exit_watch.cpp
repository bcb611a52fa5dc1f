// Many runtimes call exit() with their heap still in place.
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>

#include "gc/heap_core.hpp"
#include "verify/profiling/profiling.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

class ExitWatch final : public gc::Observer {
 public:
  explicit ExitWatch(gc::HeapCore& heap) : heap_{heap} {
    const std::scoped_lock lock{all().mutex};
    all().watches.insert(this);
  }
  ~ExitWatch() override {
    const std::scoped_lock lock{all().mutex};
    all().watches.erase(this);
  }
  ExitWatch(const ExitWatch&) = delete;
  ExitWatch& operator=(const ExitWatch&) = delete;

 private:
  struct Registry {
    std::mutex mutex;
    std::set<ExitWatch*> watches;
  };

  /// Never destroyed, since a static heap may end later.
  static Registry& all() {
    static Registry& registry = (std::atexit(end_all), *new Registry);
    return registry;
  }

  static void end_all() {
    const std::scoped_lock lock{all().mutex};
    for (const ExitWatch* watch : all().watches) {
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

// What the options attach to a heap.
#include <cstdio>
#include "gc/collect/observer.hpp"
#include "gc/heap_core.hpp"
#include "verify/debugger.hpp"
#include "verify/gdb/layout.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

class PrintStatistics final : public gc::Observer {
 public:
  void before_destruction(gc::HeapCore& heap) noexcept override {
    std::fputs(to_string(heap.statistics()).c_str(), stderr);
  }
};

}  // namespace

gc::Observers gc::make_observers(const Options& options) {
  verifier::keep_layout_for_gdb();
  Observers observers;
  if (options.verify || options.protect || options.track_allocations) {
    observers.push_back(std::make_unique<verifier::Debugger>(options));
  }
  if (options.stats) observers.push_back(std::make_unique<PrintStatistics>());
  return observers;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

// How the verifier and the statistics attach to a heap without the collector knowing them.
#pragma once

#include <memory>
#include <vector>

#include "thunkery/options.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class HeapCore;

/// An observer reads the heap and never changes it, nor when it collects.
class Observer {
 public:
  Observer() = default;
  virtual ~Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  /// The heap is consistent during these two, so they may throw.
  virtual void before_collection(HeapCore& /*heap*/) {}
  virtual void after_collection(HeapCore& /*heap*/) {}
  virtual void before_destruction(HeapCore& /*heap*/) noexcept {}

  /// If true, collections use the checked tracer, which shows each slot before following it.
  [[nodiscard]] virtual bool watches_tracing() const { return false; }
  virtual void before_following(HeapCore& /*heap*/, const Value& /*slot*/) noexcept {}
};

using Observers = std::vector<std::unique_ptr<Observer>>;

/// The observers that the options ask for. Defined in verify/, the top layer.
Observers make_observers(const Options& options);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

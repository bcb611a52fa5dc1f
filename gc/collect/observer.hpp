// How the verifier and the statistics attach to a heap without the collector knowing them.
#pragma once

#include <memory>
#include <vector>
#include "gc/collect/plan.hpp"
#include "thunkery/info_table.hpp"
#include "thunkery/options.hpp"
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class HeapCore;

/// An observer changes no closure, nor when the heap collects. All but on_misuse() are called with
/// the heap's mutex held.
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

  /// If true, collections use the checked tracer, which shows each slot before following it; and
  /// every use of a mutator that is outside takes a slow path.
  [[nodiscard]] virtual bool checks_uses() const { return false; }
  virtual void before_following(HeapCore& /*heap*/, const Value& /*slot*/) noexcept {}
  /// While survivor_of() can be asked.
  virtual void after_tracing(Extent /*extent*/) noexcept {}

  /// For memory that a mutator is about to be given. It may be written to.
  virtual void before_filling(Address /*start*/, std::size_t /*bytes*/) noexcept {}
  /// If true, every allocation takes the slow path and is shown.
  [[nodiscard]] virtual bool watches_allocation() const { return false; }
  virtual void after_claiming(Address /*start*/, std::size_t /*bytes*/) noexcept {}

  /// For a fault that a slow path has noticed. `culprit` is the code that was running, if that
  /// is known. It may throw or abort.
  virtual void on_misuse(HeapCore& /*heap*/, const Violation& /*violation*/, Code* /*culprit*/) {}
};

using Observers = std::vector<std::unique_ptr<Observer>>;

/// The observers that the options ask for. Defined in verify/, the top layer.
Observers make_observers(const Options& options);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

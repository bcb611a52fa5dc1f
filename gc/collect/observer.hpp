// How the verifier and the statistics attach to a heap without the collector knowing them.
#pragma once

#include <memory>
#include <vector>

#include "gc/collect/plan.hpp"
#include "thunkery/info_table.hpp"
#include "thunkery/options.hpp"
#include "thunkery/statistics.hpp"
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class HeapCore;
class MutatorCore;

enum class Phase : std::uint8_t { condemn, trace, settle, sweep };

/// A claim in which the sampling clock struck.
struct Sample {
  Address claim;
  /// The byte that it first struck at.
  Address byte;
  /// The allocation that it stands for.
  std::uint64_t weight;
};

/// An observer changes no closure, and only wants_major_collection() changes when the heap
/// collects. It is called with the heap's mutex held, unless it says otherwise here.
class Observer {
 public:
  Observer() = default;
  virtual ~Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  /// The heap is consistent during these two, so they may throw.
  virtual void before_collection(HeapCore& /*heap*/) {}
  virtual void after_collection(HeapCore& /*heap*/, const CollectionReport& /*report*/) {}
  /// Once: when the heap is destroyed, or the process exits while its mutators may be running.
  virtual void at_end(HeapCore& /*heap*/) {}

  virtual void before_phase(Phase /*phase*/) noexcept {}
  /// On a helper thread, with no mutex held: it has begun, or ended, a batch of tracing.
  virtual void on_helping(bool /*is_busy*/) noexcept {}

  /// If true, the next is asked about once for each block that is allocated.
  [[nodiscard]] virtual bool schedules_collections() const { return false; }
  [[nodiscard]] virtual bool wants_major_collection(const HeapCore& /*heap*/) const {
    return false;
  }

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
  /// With no mutex held, at a safe point, for the unused memory that the mutator's next closure is
  /// likely to take. It may throw or abort.
  virtual void before_claiming(HeapCore& /*heap*/, Address /*start*/, std::size_t /*bytes*/) {}
  virtual void after_claiming(Address /*start*/, std::size_t /*bytes*/) noexcept {}

  /// In allocated bytes. 0 is never.
  [[nodiscard]] virtual std::size_t sampling_interval() const { return 0; }
  /// On the mutator's thread, with no mutex held, and before the claim holds closures.
  virtual void on_sample(MutatorCore& /*mutator*/, const Sample& /*sample*/) noexcept {}

  /// With no mutex held, for a fault that a slow path has noticed. `culprit` is the code that was
  /// running, if that is known. It may throw or abort.
  virtual void on_misuse(HeapCore& /*heap*/, const Violation& /*violation*/, Code* /*culprit*/) {}
};

using Observers = std::vector<std::unique_ptr<Observer>>;

/// The observers that the heap's options ask for. Defined in verify/, the top layer. Throws
/// OptionError if one cannot write its file.
Observers make_observers(HeapCore& heap);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

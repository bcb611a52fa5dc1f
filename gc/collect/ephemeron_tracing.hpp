// Deciding which ephemerons and finalizers still have their keys, in linear time.
#pragma once

#include <cstdint>

#include "gc/collect/plan.hpp"
#include "gc/roots/tracing.hpp"
#include "gc/weak/ephemerons.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// An ephemeron whose key has not been reached waits in the key's own header, which it replaces by
/// its address with bit 1 set. Reaching the key puts the header back and wakes the ephemeron, so
/// none is examined more than twice, and no memory is needed.
///
///   key header --> ephemeron --next_waiting--> ephemeron --next_waiting--> the true header
class EphemeronTracing {
 public:
  EphemeronTracing(Ephemerons& ephemerons, Extent extent);

  /// For one that has been reached, in its final place.
  void note(const Closure& ephemeron) { fresh_.push(EphemeronView{address_of(&ephemeron)}); }

  void note_all(EphemeronList<>& reached) { fresh_.take_all(reached); }

  /// From the first trace_noted() on, this must come before any closure is read.
  [[gnu::always_inline]] void wake_if_awaited(Value pointer) {
    if (!waited_.empty() && is_awaited(pointer)) [[unlikely]] {
      wake(pointer);
    }
  }

  /// False if there was nothing to do.
  bool trace_noted(Tracing& tracing);
  /// For when there is nothing left to trace. Empties the ephemerons that still wait, then queues
  /// the finalizers that do, and makes roots of what those hold. Returns how many it queued.
  std::size_t bury_dead_keys(Tracing& tracing);
  void sweep();

  [[nodiscard]] std::uint64_t examined() const { return examined_; }

 private:
  static constexpr Word awaited_bit = 2;

  static Word& header_of(Value pointer) { return *pointer_to<Word>(pointer.address()); }
  static bool is_awaited(Value pointer) { return (header_of(pointer) & awaited_bit) != 0; }

  void wake(Value key);
  void examine(EphemeronView ephemeron, Tracing& tracing);
  void keep(EphemeronView ephemeron, Tracing& tracing);

  Ephemerons& ephemerons_;
  EphemeronList<> fresh_;
  /// Those that have waited, whether or not they have been woken since.
  EphemeronList<> waited_;
  EphemeronList<> kept_;
  EphemeronList<&EphemeronView::next_waiting> woken_;
  std::uint64_t examined_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

#include "gc/collect/ephemeron_tracing.hpp"

#include "thunkery/detail/thunk_state.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

EphemeronTracing::EphemeronTracing(Ephemerons& ephemerons, Extent extent)
    : ephemerons_{ephemerons} {
  const EphemeronList<> remembered = std::exchange(ephemerons.remembered, {});
  if (!traces_old(extent)) fresh_ = remembered;
}

void EphemeronTracing::wake(Value key) {
  while (is_awaited(key)) {
    const EphemeronView ephemeron{header_of(key) - awaited_bit};
    header_of(key) = ephemeron.next_waiting().bits();
    woken_.push(ephemeron);
  }
}

bool EphemeronTracing::trace_noted(Tracing& tracing) {
  const bool had_work = !fresh_.empty() || !woken_.empty();
  while (!woken_.empty()) keep(woken_.pop(), tracing);
  while (!fresh_.empty()) examine(fresh_.pop(), tracing);
  return had_work;
}

void EphemeronTracing::examine(EphemeronView ephemeron, Tracing& tracing) {
  if (ephemeron.is_empty()) return;
  // No pointer to a thunk outlasts its evaluation, so it is the value whose life counts.
  Value& key = ephemeron.key();
  while (!key.is_evaluated() && !survivor_of(key) && !is_awaited(key) &&
         is_thunk(key.closure()->info()->kind) &&
         detail::is_indirection(detail::thunk_state(key.bits()))) {
    key = detail::thunk_state(key.bits());
  }
  const Finalizer* finalizer = ephemeron.finalizer();
  if (survivor_of(key) || (finalizer != nullptr && finalizer->is_due)) {
    kept_.push(ephemeron);
    return keep(ephemeron, tracing);
  }
  ++examined_;
  const auto waiter = static_cast<Word>(ephemeron.address() + awaited_bit);
  ephemeron.next_waiting() = Value::from_bits(std::exchange(header_of(key), waiter));
  waited_.push(ephemeron);
}

void EphemeronTracing::keep(EphemeronView ephemeron, Tracing& tracing) {
  ++examined_;
  tracing.add_root(ephemeron.key());
  tracing.add_root(ephemeron.value());
}

std::size_t EphemeronTracing::bury_dead_keys(Tracing& tracing) {
  // Every fate is settled before anything is resurrected, so that order does not matter.
  EphemeronList<> due;
  while (!waited_.empty()) {
    const EphemeronView ephemeron = waited_.pop();
    if (survivor_of(ephemeron.key())) {
      kept_.push(ephemeron);
      continue;
    }
    wake(ephemeron.key());
    ephemeron.finalizer() != nullptr ? due.push(ephemeron) : ephemeron.clear();
  }
  woken_ = {};
  std::size_t count = 0;
  for (; !due.empty(); ++count) {
    const EphemeronView finalizer = due.pop();
    ephemerons_.due.push(*finalizer.finalizer());
    kept_.push(finalizer);
    keep(finalizer, tracing);
  }
  return count;
}

void EphemeronTracing::sweep() {
  while (!kept_.empty()) {
    const EphemeronView ephemeron = kept_.pop();
    if (has(state_of(ephemeron.address()), BlockState::old) &&
        (detail::is_young(ephemeron.key()) || detail::is_young(ephemeron.value()))) {
      ephemerons_.remembered.push(ephemeron);
    }
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

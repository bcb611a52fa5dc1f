#include "gc/mutator/handlers.hpp"

#include <absl/cleanup/cleanup.h>

#include <utility>

#include "closures/errors.hpp"
#include "gc/mutator/finalizers.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/mutator/signals.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

void Handlers::serve() {
  Machine& machine = mutator_.core().machine();
  if (machine.has_a_pending_exception()) return machine.count_check();
  if (limit_.is_due(Reason::pending_exception)) limit_.withdraw(Reason::pending_exception);
  try {
    serve(Reason::signal, [&] { run_signal_handlers(mutator_); });
    serve(Reason::interrupt, [&] {
      if (const auto handler = interrupt.get()) (*handler)(mutator_);
    });
    serve(Reason::collected, [&] {
      const std::uint64_t count = std::exchange(collections_, 0);
      if (const auto handler = collection.get(); handler && count != 0) (*handler)(mutator_, count);
    });
    serve(Reason::finalizers, [&] { run_finalizers(mutator_); });
  } catch (...) {
    if (!machine.postpone_interruption()) throw;
    return limit_.request(Reason::pending_exception);
  }
  if (!limit_.is_due(Reason::preemption)) return;
  limit_.withdraw(Reason::preemption);
  machine.preempt_soon();
}

void Handlers::serve(Reason reason, absl::FunctionRef<void()> work) {
  if (!limit_.is_due(reason)) return;
  Machine& machine = mutator_.core().machine();
  // Gives the interrupted frames a top that stays where it is.
  const Root<> boundary{mutator_};
  const absl::Cleanup leave = [&, outer = machine.interrupted_at] {
    machine.interrupted_at = outer;
  };
  machine.interrupted_at = machine.stack().top();
  limit_.withdraw(reason);
  while_masking(Limit::bit(reason), work);
}

void Handlers::while_masking(Limit::Mask reasons, absl::FunctionRef<void()> work) {
  const absl::Cleanup unmask = [&, outer = running_] {
    running_ = outer;
    apply_mask();
  };
  running_ |= reasons | Limit::bit(Reason::preemption);
  apply_mask();
  const detail::Callout callout{mutator_.registers(), &work};
  work();
}

void Handlers::mask() {
  // A limit that is zero already is put back by the next check.
  if (masked_sections_++ == 0) limit_.set_mask(Limit::all_handlers);
}

void Handlers::unmask() {
  if (masked_sections_ == 0) fatal("unmask() was called with no mask() to end");
  if (--masked_sections_ == 0) apply_mask();
}

void Handlers::apply_mask() {
  limit_.set_mask(masked_sections_ != 0 ? Limit::all_handlers : running_);
  mutator_.core().restore_limit();
}

void Handlers::note_collection(bool finalizers_are_due) {
  if (finalizers_are_due) limit_.request(Reason::finalizers);
  if (!collection) return;
  ++collections_;
  limit_.request(Reason::collected);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

#include "verify/debugger.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "closures/process/symbols.hpp"
#include "verify/backtrace.hpp"
#include "verify/fault_handler.hpp"
#include "verify/findings.hpp"
#include "verify/inspection.hpp"
#include "verify/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace verifier {
namespace {

using Origin = Violation::Origin;

void print(std::span<const Violation> violations) {
  constexpr std::size_t most_shown = 3;
  for (const Violation& violation : violations.first(std::min(violations.size(), most_shown))) {
    absl::FPrintF(stderr, "thunkery: %s", to_string(violation));
  }
  if (violations.size() > most_shown) {
    absl::FPrintF(stderr, "thunkery: and at least %d more\n", violations.size() - most_shown);
  }
}

}  // namespace

Debugger::Debugger(const Options& options)
    : verifies_{options.verify}, checks_each_allocation_{options.verify && options.protect} {
  if (options.track_allocations) sites_.emplace();
  if (options.protect) install_fault_handler();
}

Debugger* Debugger::of(const gc::HeapCore& heap) {
  for (const auto& observer : heap.observers) {
    if (auto* debugger = dynamic_cast<Debugger*>(observer.get())) return debugger;
  }
  return nullptr;
}

void Debugger::set_handler(Handler handler) {
  const std::scoped_lock lock{mutex_};
  handler_ = std::move(handler);
}

void Debugger::add_context(const gc::HeapCore& heap, std::span<Violation> violations) {
  if (violations.empty()) return;
  const std::vector<std::string> here = symbolise(capture_backtrace());
  const Debugger* debugger = of(heap);
  const std::scoped_lock lock{heap.mutex};
  for (Violation& violation : violations) {
    violation.language = heap.language;
    if (violation.backtrace.empty()) violation.backtrace = here;
    if (debugger == nullptr || !debugger->sites_ || violation.closure == 0) continue;
    if (const Backtrace* site = debugger->sites_->site_of(violation.closure)) {
      violation.allocation_backtrace = symbolise(*site);
    }
  }
}

bool Debugger::is_a_repeated_warning(const Violation& violation) {
  if (!is_warning(violation.invariant)) return false;
  const bool is_about_a_table = violation.invariant == Invariant::hidden_pointer;
  const Address subject =
      is_about_a_table ? *pointer_to<Word>(violation.closure) : violation.closure;
  return !warned_of_.emplace(subject, is_about_a_table ? violation.slot - violation.closure : 0)
              .second;
}

void Debugger::report(const gc::HeapCore& heap, std::vector<Violation> violations, bool may_throw) {
  std::unique_lock lock{mutex_};
  std::erase_if(violations,
                [&](const Violation& violation) { return is_a_repeated_warning(violation); });
  if (violations.empty()) return;
  const Handler handler = may_throw ? handler_ : nullptr;
  lock.unlock();
  add_context(heap, violations);
  handler ? handler(violations) : print(violations);
  const auto is_harmless = [](const Violation& violation) {
    return is_warning(violation.invariant);
  };
  if (!std::all_of(violations.begin(), violations.end(), is_harmless)) std::abort();
}

void Debugger::set_moment(std::span<Violation> violations, const char* moment,
                          Origin origin) const {
  for (Violation& violation : violations) {
    violation.collection = collection_;
    violation.origin = origin;
    violation.when =
        absl::StrFormat("%s collection %d, so it arose in the %s", moment, collection_,
                        origin == Origin::mutator ? "mutator" : "collector or a root callback");
  }
}

void Debugger::before_collection(gc::HeapCore& heap) {
  collection_ = heap.collection_number();
  if (verifies_) {
    std::vector<Violation> found = verify_core(heap, Warnings::wanted);
    set_moment(found, "before", Origin::mutator);
    report(heap, std::move(found));
  }
  if (sites_) sites_->resolve_claims();
  if (sites_ && heap.options.protect) sites_->remember_addresses();
}

void Debugger::after_collection(gc::HeapCore& heap, const CollectionReport& /*report*/) {
  if (!verifies_) return;
  std::vector<Violation> found = verify_core(heap, Warnings::unwanted);
  set_moment(found, "after", Origin::collector);
  report(heap, std::move(found));
}

void Debugger::before_following(gc::HeapCore& heap, const Value& slot) noexcept {
  if (looks_like_closure_ptr(slot)) return;
  Findings findings;
  findings.bad_slot(Invariant::wild_pointer, {.root = "the slot being traced"}, slot,
                    "does not look like a pointer to a closure");
  std::vector<Violation> found = findings.take();
  set_moment(found, "during", Origin::collector);
  // The heap is half collected, so no handler gets a chance to throw.
  report(heap, std::move(found), false);
}

void Debugger::after_tracing(gc::Extent extent) noexcept {
  if (sites_) sites_->follow_survivors(extent);
}

void Debugger::before_filling(Address start, std::size_t bytes) noexcept {
  if (verifies_) std::fill_n(pointer_to<Word>(start), bytes / word_size, unwritten);
}

// The next closure would hide what has been written there, so the whole heap is checked first.
void Debugger::before_claiming(gc::HeapCore& heap, Address start, std::size_t bytes) {
  const std::span unused{pointer_to<Word>(start), bytes / word_size};
  if (!checks_each_allocation_ ||
      std::all_of(unused.begin(), unused.end(), [](Word word) { return word == unwritten; })) {
    return;
  }
  const Inspection inspection{heap};
  std::vector<Violation> found = verify_core(heap, Warnings::unwanted);
  for (Violation& violation : found) violation.when = "at the next allocation";
  report(heap, std::move(found));
}

void Debugger::after_claiming(Address start, std::size_t bytes) noexcept {
  if (sites_) sites_->note_claim(start, bytes);
}

void Debugger::on_misuse(gc::HeapCore& heap, const Violation& violation, Code* culprit) {
  if (!verifies_) return;
  std::vector<Violation> found{violation};
  if (culprit != nullptr) found[0].problem += " by " + describe(symbol_at(address_of(culprit)));
  describe_closure(found[0]);
  report(heap, std::move(found));
}

}  // namespace verifier

void set_violation_handler(Heap& heap, verifier::Debugger::Handler handler) {
  if (auto* debugger = verifier::Debugger::of(heap.core()))
    debugger->set_handler(std::move(handler));
}

}  // namespace thunkery::inline THUNKERY_VARIANT

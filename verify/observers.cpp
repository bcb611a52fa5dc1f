// What the `verify` and `stats` options attach to a heap.
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "gc/collect/observer.hpp"
#include "verify/findings.hpp"
#include "verify/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

using ViolationHandler = std::function<void(std::span<const Violation>)>;

void print(std::span<const Violation> violations) {
  constexpr std::size_t most_shown = 5;
  for (const Violation& violation : violations.first(std::min(violations.size(), most_shown))) {
    absl::FPrintF(stderr, "thunkery: %s", to_string(violation));
  }
  if (violations.size() > most_shown) {
    absl::FPrintF(stderr, "thunkery: and at least %d more\n", violations.size() - most_shown);
  }
}

class VerifyEveryCollection final : public gc::Observer {
 public:
  void before_collection(gc::HeapCore& heap) override {
    number_ = heap.collection_number();
    fail_if_any(verifier::verify_core(heap), "before", "mutator", handler_);
  }

  void after_collection(gc::HeapCore& heap) override {
    fail_if_any(verifier::verify_core(heap), "after", "collector", handler_);
  }

  [[nodiscard]] bool watches_tracing() const override { return true; }

  // The heap is half collected, so no handler gets a chance to throw.
  void before_following(gc::HeapCore& /*heap*/, const Value& slot) noexcept override {
    if (looks_like_closure_ptr(slot)) return;
    verifier::Findings findings;
    findings.bad_slot(Invariant::wild_pointer, {.root = "the slot being traced"}, slot,
                      "does not look like a pointer to a closure");
    fail_if_any(findings.take(), "during", "collector or a root callback", {});
  }

  void set_handler(ViolationHandler handler) { handler_ = std::move(handler); }

 private:
  void fail_if_any(std::vector<Violation> violations, const char* moment, const char* culprit,
                   const ViolationHandler& handler) const {
    if (violations.empty()) return;
    for (Violation& violation : violations) {
      violation.when =
          absl::StrFormat("%s collection %d, so it arose in the %s", moment, number_, culprit);
    }
    handler ? handler(violations) : print(violations);
    std::abort();
  }

  ViolationHandler handler_;
  std::uint64_t number_ = 0;
};

class PrintStatistics final : public gc::Observer {
 public:
  void before_destruction(gc::HeapCore& heap) noexcept override {
    std::fputs(to_string(heap.statistics()).c_str(), stderr);
  }
};

}  // namespace

gc::Observers gc::make_observers(const Options& options) {
  Observers observers;
  if (options.verify) observers.push_back(std::make_unique<VerifyEveryCollection>());
  if (options.stats) observers.push_back(std::make_unique<PrintStatistics>());
  return observers;
}

void set_violation_handler(Heap& heap, ViolationHandler handler) {
  const std::scoped_lock lock{heap.core().mutex};
  for (const auto& observer : heap.core().observers) {
    if (auto* verifier = dynamic_cast<VerifyEveryCollection*>(observer.get())) {
      return verifier->set_handler(std::move(handler));
    }
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT

// Leaving managed code and coming back. A thread that is outside holds up no collection.
#pragma once

#include <concepts>
#include <optional>
#include <span>

#include "thunkery/safe_point.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

namespace detail {

[[gnu::always_inline]] inline bool is_inside(Mutator& mutator) {
  return thk_is_inside(&mutator.registers());
}
[[gnu::always_inline]] inline void leave(Mutator& mutator) { thk_leave(&mutator.registers()); }
[[gnu::always_inline]] inline void reenter(Mutator& mutator) { thk_reenter(&mutator.registers()); }

}  // namespace detail

/// While this is in scope, other threads may collect, and this one must not use the mutator, its
/// roots or any closure that is not pinned. Its end is a safe point. A request that arrives
/// meanwhile is served at the first check after that.
class ForeignCall {
 public:
  [[gnu::always_inline]] explicit ForeignCall(Mutator& mutator)
      : mutator_{mutator}, was_inside_{detail::is_inside(mutator)} {
    if (was_inside_) detail::leave(mutator);
  }
  [[gnu::always_inline]] ~ForeignCall() {
    if (was_inside_) detail::reenter(mutator_);
  }
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;

 private:
  Mutator& mutator_;
  bool was_inside_;
};

namespace detail {

template <class Body>
[[gnu::always_inline]] inline auto call_outside(Mutator& mutator, std::span<Value> kept,
                                                Body* body) {
  std::optional<KeepAlive> keep;
  if (!kept.empty()) keep.emplace(mutator.registers(), kept);
  const ForeignCall outside{mutator};
  return (*body)();
}

}  // namespace detail

/// Returns `body()`, which runs in a ForeignCall, and keeps the site's variables.
template <std::invocable Body>
[[gnu::always_inline]] inline auto foreign_call(Site auto&& site, Body body) {
  const auto point = detail::safe_point(site);
  if constexpr (decltype(point)::interrupts == Interrupts::served) detail::poll_keeping(point);
  return detail::call_spilling<detail::call_outside<Body>>(point, detail::Variables<>{}, &body);
}

/// The way back in from foreign code, for as long as it is in scope. Making one is a safe point.
class Callback {
 public:
  /// On the thread of `mutator`. Inline, and takes no lock.
  explicit Callback(Mutator& mutator) { enter(mutator); }
  /// On any thread. Uses that thread's mutator if it has one, and otherwise attaches one.
  explicit Callback(Heap& heap);
  ~Callback() {
    if (!was_inside_) detail::leave(*mutator_);
  }
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;

  [[nodiscard]] Mutator& mutator() const { return *mutator_; }

 private:
  void enter(Mutator& mutator) {
    mutator_ = &mutator;
    was_inside_ = detail::is_inside(mutator);
    if (!was_inside_) detail::reenter(mutator);
  }

  Mutator* mutator_ = nullptr;
  bool was_inside_ = true;
  std::optional<Mutator> attached_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

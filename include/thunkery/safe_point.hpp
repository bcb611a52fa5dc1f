// Safe points: the calls during which the collector may run.
//
// A function is a safe point if its first parameter is a `Site`. A site is the mutator itself, or
// the mutator with local variables to keep alive and up to date:
//
//   make<Cons>(mutator, head, tail);                  keeps only its own arguments
//   make<Cons>(keeping(mutator, rest), head, tail);   keeps `rest` too
//   make<Cons>(interruptible(mutator, rest), ...);    and may do what poll() does
//
// Kept variables stay in registers. They are spilled only on the slow path.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "thunkery/detail/spill.hpp"
#include "thunkery/mutator.hpp"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Whether a safe point runs handlers and finalizers.
enum class Interrupts : bool { deferred, served };

enum class Collection : std::uint8_t {
  minor,      ///< the young generation
  major,      ///< the whole heap
  shrinking,  ///< the same, then it compacts and gives all free memory back to the system
};

/// What keeping() and interruptible() give. It refers to the variables, so it is used at once.
template <Interrupts Mode, class... Kept>
struct SafePoint {
  static constexpr Interrupts interrupts = Mode;
  Mutator& mutator;
  detail::Variables<Kept...> kept;
};

/// The mutator, with variables that the call must keep alive and up to date, even if it throws.
template <detail::WritableValue... Kept>
[[gnu::always_inline]] inline auto keeping(Mutator& mutator, Kept&... kept) {
  return SafePoint<Interrupts::deferred, Kept...>{mutator, detail::Variables<Kept...>{kept...}};
}

/// The same, and the call may do what poll() does.
template <detail::WritableValue... Kept>
[[gnu::always_inline]] inline auto interruptible(Mutator& mutator, Kept&... kept) {
  return SafePoint<Interrupts::served, Kept...>{mutator, detail::Variables<Kept...>{kept...}};
}

namespace detail {

[[gnu::always_inline]] inline auto safe_point(Mutator& mutator) { return keeping(mutator); }

template <Interrupts Mode, class... Kept>
[[gnu::always_inline]] inline auto safe_point(const SafePoint<Mode, Kept...>& point) {
  return point;
}

[[gnu::cold]] void poll_slowly(Mutator& mutator, std::span<Value> kept);
void collect_now(Mutator& mutator, std::span<Value> kept, Collection collection);

template <class Point, class... Arguments>
[[gnu::always_inline]] inline void poll_keeping(const Point& point, Arguments&... arguments) {
  if (thk_poll_is_due(&point.mutator.registers())) [[unlikely]] {
    call_spilling<poll_slowly>(point, Variables<Arguments...>{arguments...});
  }
}

template <class T, std::size_t>
using Always = T;

/// Calls `Function(mutator, values, parameters...)`, a library function that may collect, with the
/// site's variables and a copy of `values` kept alive. It is given that copy.
template <auto Function, std::size_t Count, class... Parameters>
[[gnu::always_inline]] inline auto call_keeping(auto& site, std::array<Value, Count> values,
                                                Parameters... parameters) {
  const auto point = safe_point(site);
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
    if constexpr (decltype(point)::interrupts == Interrupts::served)
      poll_keeping(point, values[Index]...);
    return call_spilling<with_kept<Function, Count, Parameters...>>(
        point, Variables<Always<Value, Index>...>{values[Index]...}, parameters...);
  }
  (std::make_index_sequence<Count>{});
}

}  // namespace detail

/// A Mutator, or what keeping() or interruptible() gives.
template <class T>
concept Site = requires(T& site) {
  detail::safe_point(site);
};

/// Whether poll() has anything to do. It is no safe point, so an interpreter can ask before it
/// saves its registers.
[[gnu::always_inline]] inline bool is_poll_due(Mutator& mutator) {
  return thk_poll_is_due(&mutator.registers());
}

/// Runs every handler and finalizer that is due, and releases the resources that have died.
[[gnu::always_inline]] inline void poll(Site auto&& site) {
  detail::poll_keeping(detail::safe_point(site));
}

/// Collects now. A major collection also sizes the heap afresh from what it finds alive.
[[gnu::always_inline]] inline void collect(Site auto&& site,
                                           Collection collection = Collection::major) {
  const auto point = detail::safe_point(site);
  detail::call_spilling<detail::collect_now>(point, detail::Variables<>{}, collection);
  if constexpr (decltype(point)::interrupts == Interrupts::served) poll(point);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

// Safe points: the calls during which the collector may run.
//
// A function is a safe point if its first parameter is a `Site`. A site is the mutator itself, or
// the mutator with local variables to keep alive and up to date:
//
//   make<Cons>(mutator, head, tail);                  keeps only its own arguments
//   make<Cons>(keeping(mutator, rest), head, tail);   keeps `rest` too
//   make<Cons>(interruptible(mutator, rest), ...);    and may run the interrupt handler
//
// Kept variables stay in registers. They are spilled only on the slow path.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>

#include "thunkery/detail/table_of.hpp"
#include "thunkery/mutator.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

enum class Interrupts : bool { deferred, served };

template <Interrupts Mode, class... Kept>
struct SafePoint {
  static constexpr Interrupts interrupts = Mode;
  Mutator& mutator;
  std::tuple<Kept&...> kept;
};

template <detail::WritableValue... Kept>
SafePoint<Interrupts::deferred, Kept...> keeping(Mutator& mutator, Kept&... kept) {
  return {mutator, {kept...}};
}

template <detail::WritableValue... Kept>
SafePoint<Interrupts::served, Kept...> interruptible(Mutator& mutator, Kept&... kept) {
  return {mutator, {kept...}};
}

namespace detail {

inline SafePoint<Interrupts::deferred> safe_point(Mutator& mutator) { return keeping(mutator); }

template <Interrupts Mode, class... Kept>
SafePoint<Mode, Kept...> safe_point(const SafePoint<Mode, Kept...>& point) {
  return point;
}

}  // namespace detail

template <class T>
concept Site = requires(T& site) {
  detail::safe_point(site);
};

namespace detail {

template <class Action>
struct AtExit {
  [[gnu::always_inline]] ~AtExit() { action(); }
  Action action;
};

/// Calls `slow_path` with a span of the values among the point's kept variables and `arguments`,
/// and copies them back afterwards: also on a throw, since closures may have moved before it.
/// Everything here must be inlined, or the variables would live in memory on the fast path too.
template <Interrupts Mode, class... Kept, class SlowPath, class... Arguments>
[[gnu::always_inline, gnu::flatten]] inline auto spilling(const SafePoint<Mode, Kept...>& point,
                                                          SlowPath slow_path,
                                                          Arguments&... arguments) {
  std::array<Value, (sizeof...(Kept) + ... + std::size_t{ValueType<Arguments>})> spilled;
  const auto each_value = [&](auto transfer) __attribute__((always_inline)) {
    std::size_t next = 0;
    [[maybe_unused]] const auto one = [&]<class T>(T & variable) __attribute__((always_inline)) {
      if constexpr (ValueType<T>) transfer(variable, spilled[next++]);
    };
    std::apply([&](Kept&... kept) { (one(kept), ...); }, point.kept);
    (one(arguments), ...);
  };
  each_value([](Value& variable, Value& copy) { copy = variable; });
  const auto reload = [&]() __attribute__((always_inline)) {
    each_value([](Value& variable, Value& copy) { variable = copy; });
  };
  const AtExit<decltype(reload)> at_exit{reload};
  return slow_path(std::span<Value>{spilled});
}

}  // namespace detail

enum class Collection : bool {
  minor,  ///< the young generation
  major,  ///< the whole heap
};

namespace detail {
[[gnu::cold]] void poll_slowly(Mutator& mutator, std::span<Value> kept);
void collect_now(Mutator& mutator, Collection collection, std::span<Value> kept);
}  // namespace detail

/// Runs the interrupt handler if Mutator::interrupt() has asked for it.
[[gnu::always_inline]] inline void poll(Site auto&& site) {
  const auto point = detail::safe_point(site);
  if (point.mutator.registers().limit.load(std::memory_order_relaxed) == 0) [[unlikely]] {
    detail::spilling(point,
                     [&](std::span<Value> kept) { detail::poll_slowly(point.mutator, kept); });
  }
}

/// Collects now. A major collection also sizes the heap afresh from what it finds alive.
void collect(Site auto&& site, Collection collection = Collection::major) {
  const auto point = detail::safe_point(site);
  detail::spilling(
      point, [&](std::span<Value> kept) { detail::collect_now(point.mutator, collection, kept); });
  if constexpr (decltype(point)::interrupts == Interrupts::served) poll(point);
}

}  // namespace thunkery::inline THUNKERY_VARIANT

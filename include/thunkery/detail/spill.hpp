// Keeping a caller's variables alive across a slow path, at no cost to the fast one.
//
// All of this must be inlined, even in cold code: one call that saw a variable's address would
// keep the variable in memory everywhere. That is why it does not use std::tuple.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

#include "thunkery/detail/library_frames.hpp"
#include "thunkery/detail/table_of.hpp"
#include "thunkery/mutator.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT::detail {

/// References to variables. Only those that hold values are saved and loaded.
template <class... Types>
struct Variables {
  static constexpr std::size_t value_count = 0;
  [[gnu::always_inline]] void save(Value* /*to*/) const {}
  [[gnu::always_inline]] void load(const Value* /*from*/) const {}
};

template <class First, class... Rest>
struct Variables<First, Rest...> {
  static constexpr std::size_t value_count =
      (ValueType<First> ? 1 : 0) + Variables<Rest...>::value_count;

  [[gnu::always_inline]] explicit Variables(First& head, Rest&... tail)
      : first{head}, rest{tail...} {}

  [[gnu::always_inline]] void save(Value* to) const {
    if constexpr (ValueType<First>) *to++ = first;
    rest.save(to);
  }
  [[gnu::always_inline]] void load(const Value* from) const {
    if constexpr (ValueType<First>) static_cast<Value&>(first) = *from++;
    rest.load(from);
  }

  First& first;
  Variables<Rest...> rest;
};

/// Loads variables when it ends: also on a throw, since closures may have moved before that.
template <class Saved>
struct Reload {
  [[gnu::always_inline]] ~Reload() { variables.load(spilled); }
  const Saved& variables;
  const Value* spilled;
};

/// Makes a slow path of a function that takes the last `Count` spilled values as its arguments.
template <auto Function, std::size_t Count, class... Parameters>
[[gnu::noinline]] auto with_kept(Mutator& mutator, std::span<Value> spilled,
                                 Parameters... parameters) {
  const LibraryEntry entry{mutator.registers()};
  const KeepAlive keep{mutator.registers(), spilled};
  return Function(mutator, spilled.last(Count), parameters...);
}

/// Calls `SlowPath(mutator, spilled, parameters...)`, where `spilled` holds the values among the
/// safe point's kept variables and `arguments`.
template <auto SlowPath, class Point, class Arguments, class... Parameters>
[[gnu::always_inline]] inline auto call_spilling(const Point& point, const Arguments& arguments,
                                                 Parameters... parameters) {
  using Kept = decltype(point.kept);
  constexpr std::size_t count = Kept::value_count + Arguments::value_count;
  std::array<Value, count> spilled;
  point.kept.save(spilled.data());
  arguments.save(spilled.data() + Kept::value_count);
  const Reload<Kept> reload_kept{point.kept, spilled.data()};
  const Reload<Arguments> reload_arguments{arguments, spilled.data() + Kept::value_count};
  const std::span<Value> kept{spilled.data(), count};
  if constexpr (std::is_same_v<Arguments, Variables<std::span<Value>>>) {
    // These are in memory already, so they are updated where they are.
    const KeepAlive keep{point.mutator.registers(), arguments.first};
    return SlowPath(point.mutator, kept, parameters...);  // NOLINT(*StackAddressEscape)
  } else {
    return SlowPath(point.mutator, kept, parameters...);
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::detail
#pragma GCC visibility pop

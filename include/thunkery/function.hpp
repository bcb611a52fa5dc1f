// Functions, and applying them to any number of arguments.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "thunkery/array.hpp"
#include "thunkery/thunk.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// The base of a function. Its fields are what it captures.
///
///   struct AddTo : Function<2> {
///     Int base;
///     Value call(Mutator& mutator, Value a, Value b) { ... }
///     static Code entry;
///   };
///   THUNKERY_FUNCTION(AddTo)
///
/// `call` runs on a copy of the fields. Neither they nor the arguments are roots, nor evaluated.
/// It returns a Step, or a Value that is then evaluated. It may take a `Ref<AddTo>` to the
/// function itself before the arguments, and may take those as one `std::span<Value>`, which is a
/// root.
///
/// An interpreter's functions share one type, a `Function<>` whose first field is `Word arity`.
template <std::size_t Arity = 0>
struct Function {
  static_assert(Arity <= max_arguments);
  static constexpr Kind kind = Kind::function;
  static constexpr std::uint16_t table_arity = Arity;
};

/// Defines a function's entry code. Use it as THUNKERY_ENTRY is used, with no body.
#define THUNKERY_FUNCTION(Type)                                     \
  THUNKERY_ENTRY(Type, mutator, self) {                             \
    return ::thunkery::detail::enter_function<Type>(mutator, self); \
  }

/// How many more arguments a function or a partial application takes; 0 for any other value.
std::size_t arity(Value value);

namespace detail {

/// Arguments that wait for a function. A function's entry code finds exactly its own on top.
struct Arguments : Frame {
  static constexpr Layout layout = Layout::values;
  static Code entry;
};

/// A function, then fewer arguments than it takes.
struct PartialApplication : Sequence<const Value, Layout::values> {
  static constexpr Kind kind = Kind::opaque;
};

constexpr std::size_t arguments_bytes(std::size_t count) { return THK_ARGUMENTS_BYTES(count); }

// These two are volatile only so that the compiler neither gathers arguments in a vector register
// nor calls memmove() for them. Both are slower, since arguments are used one at a time.
[[gnu::always_inline]] inline Value get_argument(const Value* slot) {
  return Value::from_bits(*pointer_to<const volatile Word>(address_of(slot)));
}

[[gnu::always_inline]] inline void put_argument(Value* slot, Value argument) {
  *pointer_to<volatile Word>(address_of(slot)) = argument.bits();
}

inline void put_arguments(std::span<const Value> arguments, Value* slots) {
  for (const Value argument : arguments) put_argument(slots++, argument);
}

template <class Point>
void push_arguments(const Point& point, std::span<Value> arguments, Value& function) {
  const KeepAlive keep{point.mutator.registers(), arguments};
  const Address top = claim_frame(point, arguments_bytes(arguments.size()), function);
  const Closure* frame = Closure::create(top, info_of<Arguments>(), arguments.size());
  put_arguments(arguments, frame->fields());
}

/// They stay readable until the next push or safe point.
[[gnu::always_inline]] inline std::span<const Value> pop_arguments(Mutator& mutator,
                                                                   std::size_t count) {
  expect_frame<Arguments>(mutator);
  const Address top = thk_raise_sp(&mutator.registers(), arguments_bytes(count));
  return {pointer_to<Value>(top + arguments_bytes(0)), count};
}

/// A copy of the top frame's arguments, which it pops and keeps alive.
class TakenArguments {
 public:
  explicit TakenArguments(Mutator& mutator);
  [[nodiscard]] std::span<Value> values() const { return keep_.values(); }

 private:
  std::span<Value> take(Mutator& mutator);

  std::array<Value, 8> few_;
  std::vector<Value> many_;
  KeepAlive keep_;
};

inline Step finish_call(Mutator& /*mutator*/, Step step) { return step; }
inline Step finish_call(Mutator& mutator, Value result) { return evaluate(mutator, result); }

template <class T, class... Passed>
concept CallTakes = requires(T function, Mutator& mutator, Passed... passed) {
  function.call(mutator, passed...);
};

template <class T>
[[gnu::always_inline]] inline auto call_member(Mutator& mutator, Value self, auto... arguments) {
  T fields = payload_of<T>(self.address());
  if constexpr (CallTakes<T, decltype(arguments)...>) {
    return fields.call(mutator, arguments...);
  } else {
    return fields.call(mutator, Ref<T>::to(self.closure()), arguments...);
  }
}

template <class T>
[[gnu::always_inline]] inline Step enter_function(Mutator& mutator, Value self) {
  if constexpr (T::table_arity == 0) {
    static_assert(std::same_as<decltype(T::arity), Word> && offsetof(T, arity) == 0,
                  "The first field of a Function<> is `Word arity`.");
  }
  if constexpr (CallTakes<T, std::span<Value>> || CallTakes<T, Ref<T>, std::span<Value>>) {
    const TakenArguments arguments{mutator};
    return finish_call(mutator, call_member<T>(mutator, self, arguments.values()));
  } else {
    const std::span<const Value> arguments = pop_arguments(mutator, T::table_arity);
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
      return finish_call(mutator,
                         call_member<T>(mutator, self, get_argument(&arguments[Index])...));
    }
    (std::make_index_sequence<T::table_arity>{});
  }
}

/// The step that gives `function` the `count` arguments on top of the stack.
[[gnu::always_inline]] inline Step dispatch(Value function, std::size_t count) {
  return from_c(thk_dispatch(function, count));
}

/// Throws std::invalid_argument for no arguments or too many, or a span that lies in a heap.
void check_arguments(std::span<const Value> arguments);
/// Applies the first value to the others.
Value apply_all(Mutator& mutator, std::span<Value> values);
Value apply_to(Mutator& mutator, std::span<Value> function, std::span<Value> arguments);

}  // namespace detail

/// The step that applies `function`, which need not be evaluated, and returns the result to the
/// top frame: a tail call. Too few arguments give a partial application, and any left over go to
/// the result. A safe point. The step throws std::invalid_argument if it finds no function.
template <std::convertible_to<Value>... Passed>
[[gnu::always_inline]] inline Step call(Site auto&& site, Value function, const Passed&... passed) {
  constexpr std::size_t count = sizeof...(Passed);
  static_assert(count >= 1 && count <= max_arguments);
  const auto push_all = [&](auto... arguments) __attribute__((always_inline)) {
    const Address top = detail::claim_frame(detail::safe_point(site),
                                            detail::arguments_bytes(count), function, arguments...);
    Closure::create(top, info_of<detail::Arguments>(), count);
    auto* slot = pointer_to<Value>(top + detail::arguments_bytes(0));
    (detail::put_argument(slot++, arguments), ...);
  };
  push_all(static_cast<Value>(passed)...);
  return detail::dispatch(function, count);
}

/// The same for a number of arguments that is known only at run time. They are updated in place.
Step call(Site auto&& site, Value function, std::span<Value> arguments) {
  detail::check_arguments(arguments);
  detail::push_arguments(detail::safe_point(site), arguments, function);
  return detail::dispatch(function, arguments.size());
}

/// Runs call() to its end, from hand-written code. Throws what the function raises.
template <std::convertible_to<Value>... Passed>
[[gnu::always_inline]] inline Value apply(Site auto&& site, Value function,
                                          const Passed&... passed) {
  static_assert(sizeof...(Passed) >= 1 && sizeof...(Passed) <= max_arguments);
  return detail::call_keeping<detail::apply_all>(
      site, std::array{function, static_cast<Value>(passed)...});
}

/// The span is a root until the call returns.
Value apply(Site auto&& site, Value function, std::span<Value> arguments) {
  detail::check_arguments(arguments);
  const detail::KeepAlive keep{detail::safe_point(site).mutator.registers(), arguments};
  return detail::call_keeping<detail::apply_to>(site, std::array{function}, arguments);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

// The functions that OCaml declares as `external`. Each is written with C++ types, and is given its
// arguments converted to them:
//
//   primitives.add("caml_ldexp_float", [](double x, int n) { return std::ldexp(x, n); });
//
// It may take the Runtime or the Mutator first, and may leave out last arguments such as a unit.
// A `Value`, or a view of a string, is stale once the primitive allocates. A `Rooted` is the
// argument's own slot on the stack, so it never is.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "errors.hpp"
#include "runtime.hpp"
#include "values/raw.hpp"

namespace ocamlrun {

using PrimitiveCode = Value(Runtime&, const Value* arguments);

struct Primitive {
  PrimitiveCode* code = nullptr;
  /// The arguments that it reads.
  std::size_t arity = 0;
};

template <class T>
[[gnu::always_inline]] inline T from_ocaml(Rooted value) {
  if constexpr (std::is_same_v<std::decay_t<T>, Value>) {
    return value;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(value.as_integer());
  } else if constexpr (Boxable<T>) {
    return unbox<T>(value);
  } else if constexpr (std::is_same_v<T, std::span<char>>) {
    return bytes_of(value);
  } else if constexpr (std::is_same_v<T, Channel&>) {
    return *channel_of(value);
  } else {
    static_assert(std::is_same_v<T, std::string_view>);
    return text_of(value);
  }
}

template <class T>
[[gnu::always_inline]] inline Value to_ocaml(Mutator& mutator, const T& result) {
  if constexpr (std::is_same_v<T, Value>) {
    return result;
  } else if constexpr (std::is_integral_v<T>) {
    return integer(result);
  } else if constexpr (Boxable<T>) {
    return box(mutator, result);
  } else {
    static_assert(std::is_same_v<T, std::string>);
    return make_string(mutator, result);
  }
}

/// A tuple or a record, from C++ values. Each is converted in turn, and rooted meanwhile.
Value make_record(Mutator& mutator, const auto&... fields) {
  static_assert((!std::is_same_v<decltype(fields), Rooted> && ...), "Use make_block().");
  const thunkery::Root record{mutator,
                              make_filled_block(mutator, BlockTag::plain, sizeof...(fields))};
  std::size_t index = 0;
  const auto add = [&](Value field) { set_field(mutator, record, index++, field); };
  (add(to_ocaml(mutator, fields)), ...);
  return record;
}

template <class T>
concept Context = std::is_same_v<T, Runtime&> || std::is_same_v<T, Mutator&>;

/// `Function` is a type whose every value does the same, so that the call can be inlined.
template <class Function, class Result, class... Parameters>
class Adapter {
 public:
  static constexpr std::size_t contexts = (0 + ... + (Context<Parameters> ? 1 : 0));
  static constexpr std::size_t arity = sizeof...(Parameters) - contexts;

  static Value call(Runtime& runtime, const Value* arguments) {
    return call_with(runtime, arguments, std::index_sequence_for<Parameters...>{});
  }

 private:
  template <class T, std::size_t Position>
  [[gnu::always_inline]] static T parameter(Runtime& runtime, const Value* arguments) {
    if constexpr (std::is_same_v<T, Runtime&>) {
      return runtime;
    } else if constexpr (std::is_same_v<T, Mutator&>) {
      return runtime.mutator;
    } else {
      return from_ocaml<T>(arguments[Position - contexts]);
    }
  }

  template <std::size_t... Position>
  [[gnu::always_inline]] static Value call_with([[maybe_unused]] Runtime& runtime,
                                                [[maybe_unused]] const Value* arguments,
                                                std::index_sequence<Position...> /*positions*/) {
    if constexpr (std::is_void_v<Result>) {
      Function{}(parameter<Parameters, Position>(runtime, arguments)...);
      return unit;
    } else {
      return to_ocaml(runtime.mutator,
                      Function{}(parameter<Parameters, Position>(runtime, arguments)...));
    }
  }
};

/// All the primitives that this runtime has, by name.
class Primitives {
 public:
  Primitives();

  /// With no code if there is none of that name.
  [[nodiscard]] Primitive find(const std::string& name) const;

  template <auto Function>
  void add(std::string_view name) {
    insert(name, adapt<Calling<Function>>(Function));
  }
  template <class Lambda>
  void add(std::string_view name, Lambda function) {
    insert(name, adapt<Lambda>(+function));
  }

 private:
  template <auto Function>
  struct Calling {
    [[gnu::always_inline]] auto operator()(auto&&... arguments) const {
      return Function(arguments...);
    }
  };

  template <class Function, class Result, class... Parameters>
  static constexpr Primitive adapt(Result (* /*function*/)(Parameters...)) {
    using Adapted = Adapter<Function, Result, Parameters...>;
    return {Adapted::call, Adapted::arity};
  }
  void insert(std::string_view name, Primitive primitive);

  absl::flat_hash_map<std::string, Primitive> by_name_;
};

// One for each file.
void add_array_primitives(Primitives& primitives);
void add_compare_primitives(Primitives& primitives);
void add_digest_primitives(Primitives& primitives);
void add_float_primitives(Primitives& primitives);
void add_gc_primitives(Primitives& primitives);
void add_hash_primitives(Primitives& primitives);
void add_input_output_primitives(Primitives& primitives);
void add_integer_primitives(Primitives& primitives);
void add_lexer_primitives(Primitives& primitives);
void add_marshal_primitives(Primitives& primitives);
void add_object_primitives(Primitives& primitives);
void add_parser_primitives(Primitives& primitives);
void add_settings_primitives(Primitives& primitives);
void add_string_primitives(Primitives& primitives);
void add_system_primitives(Primitives& primitives);
void add_weak_primitives(Primitives& primitives);

}  // namespace ocamlrun

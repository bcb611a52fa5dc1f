// The values that hold no others: strings, floats, arrays of floats and boxed integers.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "values/blocks.hpp"

namespace ocamlrun {

/// `Letter` names the type in marshalled data, and tells Int64 from Nativeint here.
template <std::signed_integral Number, char Letter>
struct BoxedInteger {
  using Representation = Number;
  static constexpr char letter = Letter;
  Number n;
};

using Int32 = BoxedInteger<std::int32_t, 'i'>;
using Int64 = BoxedInteger<std::int64_t, 'j'>;
using Nativeint = BoxedInteger<std::intptr_t, 'n'>;

template <class T>
concept Boxable = std::same_as<T, double> || requires {
  T::letter;
};

extern const Info string_table;
extern const Info real_array_table;

/// The table of a boxed `T`.
template <Boxable T>
struct Box {
  static const Info table;
};

template <>
const Info Box<double>::table;
template <>
const Info Box<Int32>::table;
template <>
const Info Box<Int64>::table;
template <>
const Info Box<Nativeint>::table;

template <Boxable T>
bool is_boxed(Value value) {
  return value.is_pointer() && closure_of(value).info() == Box<T>::table;
}

template <Boxable T>
[[gnu::always_inline]] inline T unbox(Value box) {
  T content;
  std::memcpy(&content, &field_at(box, 0), sizeof content);
  return content;
}

template <Boxable T>
[[gnu::always_inline]] inline Value fill_box(thunkery::Blank blank, T content) {
  Word bits = 0;
  std::memcpy(&bits, &content, sizeof content);
  blank.fields[0] = Value::from_bits(bits);
  return value_of(blank);
}

template <Boxable T>
Value box(Mutator& mutator, T content) {
  return fill_box(make_blank(mutator, Box<T>::table, 1), content);
}

/// Calls `use` with the content of a custom block, if that is a boxed integer.
bool visit_boxed_integer(Value custom, auto use) {
  const auto try_as = [&]<class T>(T /*type*/) {
    if (is_boxed<T>(custom)) use(unbox<T>(custom));
    return is_boxed<T>(custom);
  };
  return try_as(Int32{}) || try_as(Int64{}) || try_as(Nativeint{});
}

// The three views last until the next safe point.

[[gnu::always_inline]] inline std::span<char> bytes_of(Value string) {
  return {thunkery::pointer_to<char>(thunkery::address_of(&field_at(string, 1))),
          closure_of(string).length()};
}

[[gnu::always_inline]] inline std::string_view text_of(Value string) {
  return {bytes_of(string).data(), bytes_of(string).size()};
}

/// The empty array is the plain atom, whatever its type.
[[gnu::always_inline]] inline std::span<double> reals_of(Value array) {
  if (closure_of(array).info() != real_array_table) return {};
  return {reinterpret_cast<double*>(bytes_of(array).data()), bytes_of(array).size() / word_size};
}

// Both leave the content for the caller to write.

inline Value make_blank_string(Mutator& mutator, std::size_t length) {
  return value_of(make_blank(mutator, string_table, length));
}

inline Value make_blank_reals(Mutator& mutator, std::size_t length) {
  if (length == 0) return atom(BlockTag::plain);
  return value_of(make_blank(mutator, real_array_table, length * sizeof(double)));
}

/// `text` must not lie in the heap.
inline Value make_string(Mutator& mutator, std::string_view text) {
  const Value string = make_blank_string(mutator, text.size());
  text.copy(bytes_of(string).data(), text.size());
  return string;
}

}  // namespace ocamlrun

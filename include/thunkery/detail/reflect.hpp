// Finds the name, field types and field offsets of a plain struct at compile time.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "thunkery/variant.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT::detail {

inline constexpr std::size_t max_fields = 16;

struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

/// `T` is an aggregate with one empty base.
template <class T, class... Fields>
constexpr std::size_t count_fields() {
  if constexpr (requires { T{{}, Fields{}..., AnyField{}}; }) {
    return count_fields<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

template <class T>
constexpr auto tie_fields([[maybe_unused]] const T& object) {
  constexpr std::size_t count = count_fields<T>();
  static_assert(count <= max_fields, "Use make_table() for a closure of more than 16 fields.");
#define THUNKERY_TIE(n, ...)            \
  if constexpr (count == (n)) {         \
    const auto& [__VA_ARGS__] = object; \
    return std::tie(__VA_ARGS__);       \
  }
  if constexpr (count == 0) return std::tuple<>{};
  THUNKERY_TIE(1, a)
  THUNKERY_TIE(2, a, b)
  THUNKERY_TIE(3, a, b, c)
  THUNKERY_TIE(4, a, b, c, d)
  THUNKERY_TIE(5, a, b, c, d, e)
  THUNKERY_TIE(6, a, b, c, d, e, f)
  THUNKERY_TIE(7, a, b, c, d, e, f, g)
  THUNKERY_TIE(8, a, b, c, d, e, f, g, h)
  THUNKERY_TIE(9, a, b, c, d, e, f, g, h, i)
  THUNKERY_TIE(10, a, b, c, d, e, f, g, h, i, j)
  THUNKERY_TIE(11, a, b, c, d, e, f, g, h, i, j, k)
  THUNKERY_TIE(12, a, b, c, d, e, f, g, h, i, j, k, l)
  THUNKERY_TIE(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  THUNKERY_TIE(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  THUNKERY_TIE(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  THUNKERY_TIE(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
#undef THUNKERY_TIE
}

template <class T>
using TiedFields = decltype(tie_fields(std::declval<const T&>()));

template <class T>
inline constexpr std::size_t field_count = std::tuple_size_v<TiedFields<T>>;

template <class T, std::size_t Index>
using FieldType = std::remove_cvref_t<std::tuple_element_t<Index, TiedFields<T>>>;

template <class T>
union Overlay {
  T object{};
  unsigned char bytes[sizeof(T)];  // NOLINT(modernize-avoid-c-arrays): no calls on it
};

template <class T>
inline constexpr Overlay<T> overlay{};

/// The offset that the compiler chose, so that `alignas` and odd ABIs need no rule here.
template <class T, std::size_t Index>
inline constexpr std::size_t field_offset = [] {
  const void* field = &std::get<Index>(tie_fields(overlay<T>.object));
  std::size_t offset = 0;
  while (field != &overlay<T>.bytes[offset]) ++offset;
  return offset;
}();

/// Where the name of a type starts, after its namespaces.
constexpr std::size_t unqualified_start(std::string_view name) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    depth += (name[i] == '<' ? 1 : 0) - (name[i] == '>' ? 1 : 0);
    if (depth == 0 && name[i] == ':') start = i + 1;
  }
  return start;
}

template <class T>
constexpr auto unqualified_name() {
  std::string_view name = __PRETTY_FUNCTION__;
  name.remove_prefix(name.find("T = ") + 4);
  name.remove_suffix(1);
  return name.substr(unqualified_start(name));
}

/// The name of `T`, null-terminated.
template <class T>
inline constexpr auto type_name = [] {
  constexpr std::string_view name = unqualified_name<T>();
  std::array<char, name.size() + 1> text{};
  name.copy(text.data(), name.size());
  return text;
}();

}  // namespace thunkery::inline THUNKERY_VARIANT::detail
#pragma GCC visibility pop

// Derives the info table of a struct, and registers it before main.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "thunkery/detail/reflect.hpp"
#include "thunkery/info_table.hpp"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT::detail {

template <class T>
concept ValueType = std::derived_from<T, Value> && sizeof(T) == word_size;

template <class T>
concept WritableValue = ValueType<T> && !std::is_const_v<T>;

template <class T>
inline constexpr std::size_t size_of =
    sizeof(T);  // NOLINT(bugprone-sizeof-expression): of pointers too

/// A nested struct is refused because it could hide a value from the collector.
template <class T>
concept RawType = size_of<T>
<= 8 && (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>);

template <class T>
concept HasEntry = std::same_as<decltype(&T::entry), Code*>;

/// A type whose length is in the closure says so; any other has a fixed layout.
template <class T>
concept HasLength = requires {
  { T::layout } -> std::convertible_to<Layout>;
};

template <Kind TheKind>
struct OfKind {
  static constexpr Kind kind = TheKind;
};

/// One word of padding, which keeps the heap walkable.
struct Filler : OfKind<Kind::filler> {};

constexpr Tag tag_for(Kind kind, std::size_t index) {
  return static_cast<Tag>(THK_TAG_FOR(static_cast<int>(kind), index));
}

constexpr Alignment alignment_for(std::size_t word) {
  return static_cast<Alignment>(THK_ALIGNMENT_FOR(word));
}

/// The payload words before T's own fields: a thunk's state.
template <class T>
inline constexpr std::size_t hidden_words = is_thunk(T::kind) ? 1 : 0;

template <class T, std::size_t Index>
inline constexpr std::size_t field_word = hidden_words<T> + field_offset<T, Index> / word_size;

template <class T, std::size_t Index>
constexpr void describe_field(InfoTable& table) {
  using Field = FieldType<T, Index>;
  static_assert(ValueType<Field> || RawType<Field>,
                "A field is a Value, a Ref, a number, an enum or a native pointer.");
  constexpr std::size_t word = field_word<T, Index>;
  if constexpr (ValueType<Field>) {
    table.pointer_mask |= std::uint32_t{1} << word;
  } else if (size_of<Field> > word_size && table.alignment == Alignment::any) {
    table.alignment = alignment_for(word);
  }
}

/// All of T's table but the two fields that depend on where it is placed.
template <class T>
inline constexpr InfoTable description = [] {
  InfoTable table;
  table.kind = T::kind;
  if constexpr (T::kind == Kind::constructor) table.index = T::constructor_index;
  if constexpr (T::kind == Kind::function) table.index = T::table_arity;
  table.tag = tag_for(table.kind, table.index);
  table.pointer_mask = table.payload_words = hidden_words<T>;
  if constexpr (HasLength<T>) {
    table.layout = T::layout;
    table.payload_words = InfoTable::variable_size;
    if (T::layout == Layout::bytes && word_size < 8) table.alignment = Alignment::even;
  } else if constexpr (!std::is_empty_v<T>) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 8,
                  "The collector moves closures as bytes and aligns them to at most 8.");
    table.payload_words = hidden_words<T> + (sizeof(T) + word_size - 1) / word_size;
    if (alignof(T) > word_size) table.alignment = alignment_for(hidden_words<T>);
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (describe_field<T, Index>(table), ...);
    }
    (std::make_index_sequence<field_count<T>>{});
    table.layout = static_cast<Layout>(THK_FIXED_LAYOUT_FOR(table.pointer_mask));
  }
  return table;
}();

template <class T>
inline constexpr std::uint32_t ref_mask = [] {
  if constexpr (HasLength<T>) {
    return 0U;
  } else {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return (0U | ... |
              (ValueType<FieldType<T, Index>> && !std::same_as<FieldType<T, Index>, Value>
                   ? 1U << field_word<T, Index>
                   : 0U));
    }
    (std::make_index_sequence<field_count<T>>{});
  }
}();

template <class T>
inline constexpr InfoDetails details_of{
    .name = type_name<T>.data(),
    .pointer_count = static_cast<std::uint32_t>(std::popcount(description<T>.pointer_mask)),
    .tagged_mask = ref_mask<T>};

/// A table that is plain data, beside its details.
struct DataTable {
  constexpr DataTable(const InfoDetails& its_details, const InfoTable& its_table)
      : details{its_details}, table{its_table} {
    table.details_offset = -static_cast<std::int32_t>(offsetof(DataTable, table));
  }
  [[nodiscard]] const void* end() const { return &table + 1; }

  InfoDetails details;
  InfoTable table;
};

template <class T>
inline constexpr DataTable data_table = [] {
  DataTable data{details_of<T>, description<T>};
#if !THK_TABLES_NEXT_TO_CODE
  if constexpr (HasEntry<T>) data.table.entry = &T::entry;
#endif
  return data;
}();

template <class T>
const void* table_end() {
  if constexpr (tables_next_to_code && HasEntry<T>) {
    return reinterpret_cast<const void*>(&T::entry);
  } else {
    return data_table<T>.end();
  }
}

/// Like register_table(), but first checks that the toolchain left `expected` before `end`.
Info register_expected(const void* end, const InfoTable& expected, const char* name);
/// The same before main, where nothing could catch an error: prints it and aborts.
Info register_at_start(const void* end, const InfoTable& expected, const char* name) noexcept;

template <class T>
struct Registered {
  static inline constinit Info info{0};

  static void enrol() {
    if (info.header() == 0)
      info = register_at_start(table_end<T>(), description<T>, type_name<T>.data());
  }
  struct Enrolment {
    Enrolment() { enrol(); }
  };
  // The priority lets the embedder's own static constructors allocate.
  [[gnu::init_priority(101)]] static inline const Enrolment at_start;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::detail
#pragma GCC visibility pop

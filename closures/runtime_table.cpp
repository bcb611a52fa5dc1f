#include "thunkery/runtime_table.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "closures/errors.hpp"
#include "closures/interning.hpp"
#include "closures/process/address_space.hpp"
#include "closures/tables.hpp"
#include "thunkery/blank.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

constexpr std::size_t max_payload_words = InfoTable::variable_size - 1;

/// The copy ends in a zero.
template <class T>
const T* permanent_copy(std::span<const T> elements) {
  auto* copy = pointer_to<T>(allocate_permanent(elements.size_bytes() + sizeof(T)));
  std::copy(elements.begin(), elements.end(), copy);
  return copy;
}

/// Fills in a table from each kind of layout.
struct LayoutWriter {
  std::string_view name;
  InfoTable table;
  InfoDetails details;
  std::vector<std::uint32_t> bitmap;

  void operator()(const PointersFirst& layout) {
    set_fixed(Layout::pointers_first, layout.values, layout.raw_words);
    details.pointer_count = static_cast<std::uint32_t>(layout.values);
    for (std::size_t i = 0; i < std::min(layout.values, InfoTable::mask_words); ++i) {
      table.pointer_mask |= 1U << i;
    }
  }

  void operator()(const Bitmap& layout) {
    const std::size_t words = layout.holds_value.size();
    set_fixed(Layout::bitmap, words, 0);
    bitmap.resize(words / 32 + 1);
    for (std::size_t i = 0; i < words; ++i) {
      if (layout.holds_value[i]) bitmap[i / 32] |= 1U << i % 32;
    }
    table.pointer_mask = bitmap[0];
  }

  void operator()(ValuesWithLength /*layout*/) { set_variable(Layout::values, Alignment::any); }
  void operator()(BytesWithLength /*layout*/) { set_variable(Layout::bytes, Alignment::even); }

 private:
  void set_fixed(Layout layout, std::size_t words, std::size_t more_words) {
    if (words > max_payload_words || more_words > max_payload_words - words) {
      throw std::invalid_argument{
          absl::StrFormat("thunkery: %s has more than %d payload words; use a layout with a length",
                          name, max_payload_words)};
    }
    table.layout = layout;
    table.payload_words = static_cast<std::uint16_t>(words + more_words);
  }

  void set_variable(Layout layout, Alignment alignment) {
    table.layout = layout;
    table.payload_words = InfoTable::variable_size;
    table.alignment = alignment;
  }
};

}  // namespace

Info make_table(const TableSpec& spec) {
  if (spec.index > UINT16_MAX) {
    throw std::invalid_argument{
        absl::StrFormat("thunkery: %s has constructor index %d; the most is %d", spec.name,
                        spec.index, UINT16_MAX)};
  }
  LayoutWriter writer{.name = spec.name, .table = {}, .details = {}, .bitmap = {}};
  writer.table.index = static_cast<std::uint16_t>(spec.index);
  writer.table.tag = spec.changeable ? Tag::last : constructor_tag(spec.index);
  writer.table.alignment = spec.alignment;
  std::visit(writer, spec.layout);

  const std::span<const char> name{spec.name};
  const std::span<const std::uint32_t> bitmap{writer.bitmap};
  const auto make = [&] {
    writer.details.name = permanent_copy(name);
    if (!bitmap.empty()) writer.details.bitmap = permanent_copy(bitmap);
    return register_copy(writer.table, writer.details).header();
  };
  return Info{Description{Description::Of::run_time_table}
                  .add(name)
                  .add(std::span<const InfoTable>{&writer.table, 1})
                  .add(writer.details.pointer_count)
                  .add(bitmap)
                  .intern(make)};
}

void detail::check_payload(Info info, std::size_t values, std::size_t raw_bytes) {
  if (info->kind > Kind::array && info->kind != Kind::function) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: make_closure() makes constructors, arrays and functions, and %s is a %s",
        info->name(), info->kind == Kind::frame ? "frame" : "closure of another kind")};
  }
  std::size_t wanted_values = info->layout == Layout::values ? values : 0;
  std::size_t wanted_bytes = info->layout == Layout::bytes ? raw_bytes : 0;
  if (!info->has_length()) {
    wanted_values = Closure::count_values(*info);
    wanted_bytes = (info->payload_words - wanted_values) * word_size;
  }
  if (values != wanted_values || raw_bytes != wanted_bytes) {
    throw std::invalid_argument{
        absl::StrFormat("thunkery: %s takes %d values and %d raw bytes, but was given %d and %d",
                        info->name(), wanted_values, wanted_bytes, values, raw_bytes)};
  }
}

void detail::fill_payload(const Closure& closure, std::span<const Value> values,
                          std::span<const std::byte> raw) {
  Word* fields = closure.raw_fields();
  const std::size_t count = closure.field_count();
  if (closure.info()->layout != Layout::bitmap) {
    if (count != 0) fields[count - 1] = 0;  // the padding after the last byte
    std::copy(values.begin(), values.end(), closure.fields());
    std::copy(raw.begin(), raw.end(), reinterpret_cast<std::byte*>(fields + values.size()));
    return;
  }
  const Value* next_value = values.data();
  const std::byte* next_raw = raw.data();
  for (std::size_t i = 0; i < count; ++i) {
    if (closure.holds_value(i)) {
      closure.fields()[i] = *next_value++;
    } else {
      std::memcpy(&fields[i], std::exchange(next_raw, next_raw + word_size), word_size);
    }
  }
}

void detail::throw_not_blank(Info info, std::size_t size) {
  throw std::invalid_argument{
      info->kind > Kind::array
          ? absl::StrFormat(
                "thunkery: make_blank() makes constructors and arrays, and %s is neither",
                info->name())
          : absl::StrFormat("thunkery: %s has %d payload words, not %d", info->name(),
                            info->payload_words, size)};
}

void detail::throw_payload_in_heap() {
  throw std::invalid_argument{
      "thunkery: make_closure() was given a span that lies in a heap, where allocating could move "
      "it; copy it out first"};
}

void detail::throw_no_value_field(Value closure, std::size_t index) {
  throw std::out_of_range{
      absl::StrFormat("thunkery: %s has no field %d that holds a value", name_of(closure), index)};
}

}  // namespace thunkery::inline THUNKERY_VARIANT

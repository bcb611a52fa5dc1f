// Every info table that the library did not make is checked here before any closure may use it.
#include "closures/tables.hpp"

#include <absl/strings/str_format.h>

#include <cerrno>
#include <new>
#include <stdexcept>
#include <string_view>

#include "closures/errors.hpp"
#include "closures/interning.hpp"
#include "closures/process/address_space.hpp"
#include "closures/process/symbols.hpp"
#include "closures/registry.hpp"
#include "closures/shape.hpp"
#include "thunkery/detail/table_of.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

const InfoTable& table_before(const void* end) { return *(static_cast<const InfoTable*>(end) - 1); }

std::uint32_t low_bits(std::size_t count) {
  return count >= InfoTable::mask_words ? UINT32_MAX : (std::uint32_t{1} << count) - 1;
}

/// Empty if the fields that need no details are consistent.
std::string_view flaw_in(const InfoTable& table) {
  if (table.kind < Kind::constructor || table.kind > Kind::filler) return "its kind is unknown";
  if (table.layout > Layout::bytes) return "its layout is unknown";
  if (table.alignment > Alignment::odd) return "its alignment is unknown";
  if (table.has_length() != (table.layout >= Layout::values)) {
    return "payload_words must be variable_size exactly when the layout has a length";
  }
  if ((table.pointer_mask & ~low_bits(table.has_length() ? 0 : table.payload_words)) != 0) {
    return "pointer_mask names a word outside the payload";
  }
  if (table.tag != detail::tag_for(table.kind, table.index)) {
    return "its tag does not follow from its kind and index";
  }
  if (is_thunk(table.kind) && (table.pointer_mask & 1U) == 0) {
    return "a thunk needs a fixed layout whose first word, its state, counts as a value";
  }
  if (table.kind >= Kind::ephemeron && is_closure(table.kind) && has_small_shape(table)) {
    return "only the library makes ephemerons and stacks";
  }
  if (table.kind == Kind::function && table.index > max_arguments) return "its arity is too large";
  if (table.kind == Kind::function && table.index == 0 &&
      (table.has_length() || table.payload_words == 0 || (table.pointer_mask & 1U) != 0)) {
    return "a function with no arity in its table needs a raw first word to hold it";
  }
  return {};
}

std::string_view flaw_in(const InfoDetails& details, const InfoTable& table) {
  if (details.name == nullptr) return "it has no name";
  if (table.layout == Layout::pointers_first &&
      (details.pointer_count > table.payload_words ||
       table.pointer_mask != low_bits(details.pointer_count))) {
    return "pointer_count disagrees with pointer_mask or payload_words";
  }
  if (table.layout == Layout::bitmap && !table.fits_mask() &&
      (details.bitmap == nullptr || details.bitmap[0] != table.pointer_mask)) {
    return "its bitmap is missing or disagrees with pointer_mask";
  }
  return {};
}

void refuse_if(std::string_view fault, const void* end) {
  if (fault.empty()) return;
  throw std::invalid_argument{
      absl::StrFormat("thunkery: the info table that ends at %p is invalid: %s", end, fault)};
}

void require_readable(const void* end) {
  InfoTable table;
  if (tables_next_to_code && !read_safely(address_of(end) - sizeof table, &table, sizeof table) &&
      errno == EFAULT) {
    refuse_if(
        "it cannot be read. This variant keeps tables next to code; where code is "
        "execute-only, use the `separate` variant (thunkery::thunkery-separate)",
        end);
  }
}

Info enrol(const void* end) {
  registered_tables().add(address_of(end));
  return Info{static_cast<Word>(address_of(end))};
}

Info register_readable(const void* end) {
  // A table in data ends where the next object begins, and that may well have been displaced.
  const std::optional<std::string> displacement = displacement_of(address_of(end));
  if (displacement && !name_of_unregistered_table(address_of(end))) refuse_if(*displacement, end);
  keep_loaded(address_of(end));
  const InfoTable& table = table_before(end);
  refuse_if(flaw_in(table), end);
  refuse_if(table.details_offset == 0 ? "it has no details" : flaw_in(table.details(), table), end);
  if (!compact_words) return enrol(end);
  return Info{Description{Description::Of::emitted_table}
                  .add(address_of(end))
                  .add(std::span<const InfoTable>{&table, 1})
                  .add(std::span<const InfoDetails>{&table.details(), 1})
                  .intern([&] { return register_copy(table, table.details()).header(); })};
}

}  // namespace

Info register_copy(const InfoTable& table, const InfoDetails& details) {
  // A string's terminator that lands in a header clears one of its bytes. With no table at an
  // address that has such a byte low down, the damaged header is never that of another table.
  const auto could_be_damage = [](Address end) { return end % 256 == 0 || end / 256 % 256 == 0; };
  Address start = 0;
  do {
    start = allocate_permanent(sizeof(detail::DataTable));
  } while (could_be_damage(start + sizeof(detail::DataTable)));
  void* memory = pointer_to<void>(start);
  return enrol((new (memory) detail::DataTable{details, table})->end());
}

Info register_table(const void* end) {
  if (end == nullptr || address_of(end) % alignof(InfoTable) != 0) {
    refuse_if("the address is null or misaligned", end);
  }
  require_readable(end);
  return register_readable(end);
}

std::optional<std::string> name_of_unregistered_table(Address end) {
  InfoTable table;
  InfoDetails details;
  std::string name;
  if (!read_safely(end - sizeof table, &table, sizeof table) || !flaw_in(table).empty() ||
      !read_safely(end - sizeof table + static_cast<Address>(table.details_offset), &details,
                   sizeof details)) {
    return std::nullopt;
  }
  for (char c = 0; name.size() < 100; name += c) {
    if (!read_safely(address_of(details.name) + name.size(), &c, 1)) return std::nullopt;
    if (c == 0) break;
  }
  return name;
}

Info detail::register_expected(const void* end, const InfoTable& expected, const char* name) {
  require_readable(end);
  InfoTable found = table_before(end);
  found.details_offset = expected.details_offset;
  if (tables_next_to_code && found != expected && !displacement_of(address_of(end))) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: the info table of %s is not directly before its entry code at %p. Define the "
        "code with THUNKERY_ENTRY, outside any template; if the toolchain still parts them, use "
        "the `separate` variant",
        name, end)};
  }
  return register_readable(end);
}

Info detail::register_at_start(const void* end, const InfoTable& expected,
                               const char* name) noexcept try {
  return register_expected(end, expected, name);
} catch (const std::exception& error) {
  fatal(error);
}

}  // namespace thunkery::inline THUNKERY_VARIANT

#include "verify/fields.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>

#include "gc/memory/chunk_map.hpp"
#include "gc/weak/ephemerons.hpp"
#include "thunkery/detail/thunk_state.hpp"
#include "verify/names.hpp"
#include "verify/readable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

constexpr std::size_t most_fields = 16;
constexpr std::size_t most_bytes = 48;

Field raw_field(Word word) {
  const auto number = static_cast<Int>(word);
  return {number > -100'000 && number < 100'000 ? absl::StrFormat("raw %d", number)
                                                : absl::StrFormat("raw %#x", word)};
}

Field bytes_of(const Closure& closure) {
  const absl::string_view start{reinterpret_cast<const char*>(closure.raw_fields()),
                                std::min(closure.length(), most_bytes)};
  return {absl::StrFormat(
      "\"%s\"%s", absl::CHexEscape(start),
      closure.length() > most_bytes ? absl::StrFormat("... %d bytes", closure.length()) : "")};
}

}  // namespace

Field field_for(Value value, std::string label) {
  if (value.is_immediate()) return {absl::StrFormat("%s%d", label, value.as_integer())};
  if (const Closure* target = readable_closure(value.address())) return {std::move(label), target};
  const gc::Block* block = gc::find_block(value.address());
  const bool is_stale = block != nullptr &&
                        (block->use == gc::BlockUse::free || block->use == gc::BlockUse::held_back);
  return {absl::StrFormat("%s<%s %#x>", label, is_stale ? "stale" : "invalid", value.bits())};
}

std::vector<Field> fields_of(const Closure& closure) {
  const InfoTable& table = *closure.info();
  if (table.layout == Layout::bytes) return {bytes_of(closure)};
  if (table.kind == Kind::stack) return {};
  if (table.kind == Kind::ephemeron) {
    const gc::EphemeronView ephemeron{address_of(&closure)};
    if (ephemeron.is_empty()) return {{"empty"}};
    return {field_for(ephemeron.key(), "key "), field_for(ephemeron.value(), "value ")};
  }

  std::vector<Field> fields;
  std::size_t first = 0;
  if (is_thunk(table.kind)) {
    const Value state = closure.fields()[first++];
    if (detail::is_blackhole(state)) return {{"under evaluation"}};
    if (!detail::is_unevaluated(state)) return {field_for(state, "evaluated to ")};
    fields.push_back({"unevaluated"});
  }
  const std::size_t count = closure.field_count();
  for (std::size_t i = first; i < std::min(count, most_fields); ++i) {
    fields.push_back(closure.holds_value(i) ? field_for(closure.fields()[i])
                                            : raw_field(closure.raw_fields()[i]));
  }
  if (count > most_fields) fields.push_back({absl::StrFormat("... %d more", count - most_fields)});
  return fields;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

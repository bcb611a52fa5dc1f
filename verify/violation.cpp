// A violation as text and as JSON.
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <nlohmann/json.hpp>

#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

std::string to_string(const Violation& violation) {
  std::string text =
      absl::StrFormat("%s: %s\n", is_warning(violation.invariant) ? "warning" : "heap corruption",
                      name(violation.invariant));
  const auto add = [&](const char* label, std::string_view content) {
    if (!content.empty()) absl::StrAppendFormat(&text, "  %-10s %s\n", label, content);
  };
  const auto add_lines = [&](const char* label, const std::vector<std::string>& lines) {
    add(label, absl::StrJoin(lines, "\n             "));
  };
  add("where", violation.place);
  add("what", violation.problem);
  add("word", violation.decoded);
  add("closure", violation.contents);
  if (!violation.info_object.empty()) {
    add("table", violation.info_symbol.empty()
                     ? "in " + violation.info_object
                     : violation.info_symbol + " in " + violation.info_object);
  }
  add_lines("path", violation.path);
  add("when", violation.when);
  add_lines("allocated", violation.allocation_backtrace);
  add_lines("backtrace", violation.backtrace);
  add("cause", likely_cause(violation.invariant, violation.language));
  return text;
}

std::string to_json(const Violation& violation) {
  const auto hexadecimal = [](Address number) { return absl::StrFormat("0x%x", number); };
  const nlohmann::ordered_json object{
      {"invariant", name(violation.invariant)},
      {"is_warning", is_warning(violation.invariant)},
      {"closure", hexadecimal(violation.closure)},
      {"slot", hexadecimal(violation.slot)},
      {"word", hexadecimal(violation.word)},
      {"place", violation.place},
      {"problem", violation.problem},
      {"decoded", violation.decoded},
      {"contents", violation.contents},
      {"info_symbol", violation.info_symbol},
      {"info_object", violation.info_object},
      {"path", violation.path},
      {"collection", violation.collection},
      {"origin", violation.origin == Violation::Origin::mutator ? "mutator" : "collector"},
      {"when", violation.when},
      {"allocation_backtrace", violation.allocation_backtrace},
      {"backtrace", violation.backtrace},
      {"cause", likely_cause(violation.invariant, violation.language)},
  };
  return object.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace thunkery::inline THUNKERY_VARIANT

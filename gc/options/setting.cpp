#include "gc/options/setting.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "thunkery/errors.hpp"

namespace thunkery::inline THUNKERY_VARIANT::settings {

namespace {

bool is_one_of(const std::string& text, std::initializer_list<const char*> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return absl::EqualsIgnoreCase(text, word); });
}

bool means_on(const std::string& text) { return is_one_of(text, {"on", "yes", "true", "1"}); }
bool means_off(const std::string& text) { return is_one_of(text, {"off", "no", "false", "0"}); }

}  // namespace

void refuse(const std::string& problem) { throw OptionError{problem}; }

std::string shown(const std::string& text) {
  return absl::StrFormat("\"%s\"", absl::Utf8SafeCHexEscape(text));
}

std::string size_text(std::uint64_t bytes) {
  const char* unit = " KMGT";
  for (; unit[1] != 0 && bytes >= 1024 && bytes % 1024 == 0; ++unit) bytes /= 1024;
  return *unit == ' ' ? absl::StrFormat("%d bytes", bytes) : absl::StrFormat("%d%c", bytes, *unit);
}

std::optional<double> unit_value(const std::string& text) {
  const std::string unit = absl::AsciiStrToLower(text);
  if (unit.empty() || unit == "b") return 1;
  const std::size_t power = std::string{"kmgt"}.find(unit[0]);
  const std::string rest = unit.substr(1);
  if (power == std::string::npos || !(rest.empty() || rest == "b" || rest == "i" || rest == "ib"))
    return {};
  return std::pow(1024, power + 1);
}

void check_size(const char* name, const std::string& typed, double bytes, SizeRange range) {
  if (bytes < static_cast<double>(range.least) || bytes > static_cast<double>(range.most)) {
    refuse(absl::StrFormat("%s=%s is out of range: it must be from %s to %s", name, typed,
                           size_text(range.least), size_text(range.most)));
  }
}

std::size_t Setting::as_size(SizeRange range) const {
  if (!value) refuse(absl::StrFormat("%s needs a size, as in %s=64M", name, name));
  const std::string& text = *value;
  if (is_one_of(text, {"0", "off", "none", "auto", "unlimited"})) return 0;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> unit = unit_value(text.substr(digits));
  double number = 0;
  if (!unit || !absl::SimpleAtod(text.substr(0, digits), &number)) {
    refuse(absl::StrFormat("%s needs a size such as 64M, not %s", name, shown(text)));
  }
  check_size(name, text, number * *unit, range);
  return static_cast<std::size_t>(number * *unit);
}

bool Setting::as_switch() const {
  if (!value || means_on(*value)) return true;
  if (means_off(*value)) return false;
  refuse(absl::StrFormat("%s is on or off, not %s", name, shown(*value)));
}

std::size_t Setting::as_period() const {
  std::size_t period = 0;
  if (!value || means_on(*value)) return 1;
  if (!means_off(*value) && !absl::SimpleAtoi(*value, &period)) {
    refuse(absl::StrFormat("%s needs a whole number of allocations, not %s", name, shown(*value)));
  }
  return period;
}

std::size_t Setting::as_count(const char* unit, std::size_t automatic) const {
  std::size_t count = 0;
  if (value && is_one_of(*value, {"auto"})) return automatic;
  if (value && (is_one_of(*value, {"off"}) || absl::SimpleAtoi(*value, &count))) return count;
  refuse(absl::StrFormat("%s needs a whole number of %s, not %s", name, unit,
                         shown(value.value_or(""))));
}

std::string Setting::as_path(const char* usual) const {
  if (!value || means_on(*value)) return usual;
  if (value->empty()) refuse(absl::StrFormat("%s= needs the name of a file", name));
  return means_off(*value) ? "" : *value;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::settings

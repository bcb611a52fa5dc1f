// Reads options from text, and refuses absurd ones.
#include "gc/options.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "thunkery/errors.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

using Text = std::optional<std::string>;

struct SizeRange {
  std::uint64_t least;
  std::uint64_t most;
};

constexpr std::uint64_t addressable = std::uint64_t{1} << (word_size < 8 ? 32U : 47U);
constexpr std::uint64_t largest_size = std::min<std::uint64_t>(addressable, SIZE_MAX / 2 + 1);
constexpr SizeRange nursery_range{64 << 10, largest_size / 4};
constexpr SizeRange max_heap_range{gc::smallest_max_heap, largest_size};

[[noreturn]] void refuse(const std::string& problem) { throw OptionError{problem}; }

std::string quoted(const std::string& text) {
  return absl::StrFormat("\"%s\"", absl::Utf8SafeCHexEscape(text));
}

/// As a person would type it.
std::string size_text(std::uint64_t bytes) {
  const char* unit = " KMGT";
  for (; unit[1] != 0 && bytes >= 1024 && bytes % 1024 == 0; ++unit) bytes /= 1024;
  return *unit == ' ' ? absl::StrFormat("%d bytes", bytes) : absl::StrFormat("%d%c", bytes, *unit);
}

/// Units are binary however they are spelled: M, MB and MiB are all 2^20.
std::optional<double> unit_value(const std::string& text) {
  const std::string unit = absl::AsciiStrToLower(text);
  if (unit.empty() || unit == "b") return 1;
  const std::size_t power = std::string{"kmgt"}.find(unit[0]);
  const std::string rest = unit.substr(1);
  if (power == std::string::npos || !(rest.empty() || rest == "b" || rest == "i" || rest == "ib"))
    return {};
  return std::pow(1024, power + 1);
}

bool is_one_of(const std::string& text, std::initializer_list<const char*> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return absl::EqualsIgnoreCase(text, word); });
}

void check_size(const char* name, const std::string& shown, double bytes, SizeRange range) {
  if (bytes < static_cast<double>(range.least) || bytes > static_cast<double>(range.most)) {
    refuse(absl::StrFormat("%s=%s is out of range: it must be from %s to %s", name, shown,
                           size_text(range.least), size_text(range.most)));
  }
}

std::size_t read_size(const char* name, const Text& value, SizeRange range) {
  if (!value) refuse(absl::StrFormat("%s needs a size, as in %s=64M", name, name));
  const std::string& text = *value;
  if (is_one_of(text, {"0", "off", "none", "auto", "unlimited"})) return 0;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> unit = unit_value(text.substr(digits));
  double number = 0;
  if (!unit || !absl::SimpleAtod(text.substr(0, digits), &number)) {
    refuse(absl::StrFormat("%s needs a size such as 64M, not %s", name, quoted(text)));
  }
  check_size(name, text, number * *unit, range);
  return static_cast<std::size_t>(number * *unit);
}

bool read_switch(const char* name, const Text& value) {
  if (!value || is_one_of(*value, {"on", "yes", "true", "1"})) return true;
  if (is_one_of(*value, {"off", "no", "false", "0"})) return false;
  refuse(absl::StrFormat("%s is on or off, not %s", name, quoted(*value)));
}

std::size_t read_period(const char* name, const Text& value) {
  std::size_t period = 0;
  if (!value || is_one_of(*value, {"on", "yes", "true"})) return 1;
  if (!is_one_of(*value, {"off", "no", "false"}) && !absl::SimpleAtoi(*value, &period)) {
    refuse(absl::StrFormat("%s needs a whole number of allocations, not %s", name, quoted(*value)));
  }
  return period;
}

std::size_t read_count(const char* name, const Text& value, const char* unit) {
  std::size_t count = 0;
  if (value && (is_one_of(*value, {"off", "auto"}) || absl::SimpleAtoi(*value, &count)))
    return count;
  refuse(absl::StrFormat("%s needs a whole number of %s, not %s", name, unit,
                         quoted(value.value_or(""))));
}

struct OptionReader {
  const char* name;
  const char* value_syntax;
  void (*read)(Options&, const char* name, const Text& value);
};

constexpr std::array<OptionReader, 11> readers{{
    {"verify", "",
     [](Options& to, auto name, auto& value) { to.verify = read_switch(name, value); }},
    {"protect", "",
     [](Options& to, auto name, auto& value) { to.protect = read_switch(name, value); }},
    {"debug", "",
     [](Options& to, auto name, auto& value) {
       to.verify = to.protect = read_switch(name, value);
     }},
    {"track-allocations", "",
     [](Options& to, auto name, auto& value) { to.track_allocations = read_switch(name, value); }},
    {"conservative", "",
     [](Options& to, auto name, auto& value) { to.conservative = read_switch(name, value); }},
    {"stress", "[=N]",
     [](Options& to, auto name, auto& value) { to.stress = read_period(name, value); }},
    {"nursery", "=SIZE",
     [](Options& to, auto name, auto& value) {
       to.nursery = read_size(name, value, nursery_range);
     }},
    {"max-heap", "=SIZE",
     [](Options& to, auto name, auto& value) {
       to.max_heap = read_size(name, value, max_heap_range);
     }},
    {"workers", "=N",
     [](Options& to, auto name, auto& value) { to.workers = read_count(name, value, "threads"); }},
    {"stop-warning", "=MILLISECONDS",
     [](Options& to, auto name, auto& value) {
       to.stop_warning_ms = read_count(name, value, "milliseconds");
     }},
    {"stats", "", [](Options& to, auto name, auto& value) { to.stats = read_switch(name, value); }},
}};

void read_setting(Options& options, const std::string& name, const Text& value) {
  const std::string canonical = absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", "-"}});
  for (const OptionReader& reader : readers) {
    if (canonical == reader.name) return reader.read(options, reader.name, value);
  }
  refuse(absl::StrFormat("unknown option %s", quoted(name)));
}

/// Commas or spaces part the settings, and there may be spaces around "=" and before a unit.
void read_text(Options& options, std::string_view text) {
  const std::string spaced = absl::StrReplaceAll(std::string{text}, {{"=", " = "}});
  for (const auto& clause : absl::StrSplit(spaced, absl::ByAnyChar(",;\n"))) {
    const std::vector<std::string> words =
        absl::StrSplit(clause, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    for (auto word = words.begin(); word != words.end();) {
      const std::string& name = *word++;
      Text value;
      if (word != words.end() && *word == "=") {
        value = ++word != words.end() ? *word++ : "";
        if (word != words.end() && unit_value(*word)) *value += *word++;
      }
      read_setting(options, name, value);
    }
  }
}

void check_whole(const Options& options) {
  const auto check_if_set = [](const char* name, std::size_t bytes, SizeRange range) {
    if (bytes != 0) check_size(name, size_text(bytes), static_cast<double>(bytes), range);
  };
  check_if_set("nursery", options.nursery, nursery_range);
  check_if_set("max-heap", options.max_heap, max_heap_range);
  const auto check_at_most = [](const char* name, std::size_t count, std::size_t most) {
    if (count > most)
      refuse(absl::StrFormat("%s=%d is out of range: the most is %d", name, count, most));
  };
  check_at_most("workers", options.workers, 256);
  check_at_most("stop-warning", options.stop_warning_ms, 86'400'000);
  if (options.max_heap != 0 && options.nursery > options.max_heap / 2) {
    refuse(absl::StrFormat("nursery=%s is more than half of max-heap=%s",
                           size_text(options.nursery), size_text(options.max_heap)));
  }
}

Options read_over(Options options, std::string_view text, const char* source) {
  try {
    read_text(options, text);
    check_whole(options);
    return options;
  } catch (const OptionError& error) {
    const auto show = [](std::string* out, const OptionReader& reader) {
      absl::StrAppend(out, reader.name, reader.value_syntax);
    };
    throw OptionError{absl::StrFormat("thunkery: %s%s. The options are %s", source, error.what(),
                                      absl::StrJoin(readers, ", ", show))};
  }
}

}  // namespace

Options Options::parse(std::string_view text) { return Options{}.with(text); }

Options Options::with(std::string_view text) const { return read_over(*this, text, ""); }

Options gc::effective_options(const Options& given) {
  const Options checked = given.with("");
  // secure_getenv: whoever runs a set-user-ID program does not get to configure it.
  const char* text = given.use_environment ? secure_getenv("THUNKERY_OPTIONS") : nullptr;
  Options options = text == nullptr ? checked : read_over(checked, text, "in THUNKERY_OPTIONS, ");
  // A program that asks for it has no other roots.
  options.conservative |= given.conservative;
  return options;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

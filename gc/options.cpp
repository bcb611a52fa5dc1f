// Reads options from text, and refuses absurd ones.
#include "gc/options.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>

#include "thunkery/core/mutator.h"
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
constexpr SizeRange census_range{64 << 10, largest_size};
constexpr SizeRange profile_range{256, 1 << 30};

[[noreturn]] void refuse(const std::string& problem) { throw OptionError{problem}; }

std::string shown(const std::string& text) {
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

void check_size(const char* name, const std::string& typed, double bytes, SizeRange range) {
  if (bytes < static_cast<double>(range.least) || bytes > static_cast<double>(range.most)) {
    refuse(absl::StrFormat("%s=%s is out of range: it must be from %s to %s", name, typed,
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
    refuse(absl::StrFormat("%s needs a size such as 64M, not %s", name, shown(text)));
  }
  check_size(name, text, number * *unit, range);
  return static_cast<std::size_t>(number * *unit);
}

bool read_switch(const char* name, const Text& value) {
  if (!value || is_one_of(*value, {"on", "yes", "true", "1"})) return true;
  if (is_one_of(*value, {"off", "no", "false", "0"})) return false;
  refuse(absl::StrFormat("%s is on or off, not %s", name, shown(*value)));
}

std::size_t read_period(const char* name, const Text& value) {
  std::size_t period = 0;
  if (!value || is_one_of(*value, {"on", "yes", "true"})) return 1;
  if (!is_one_of(*value, {"off", "no", "false"}) && !absl::SimpleAtoi(*value, &period)) {
    refuse(absl::StrFormat("%s needs a whole number of allocations, not %s", name, shown(*value)));
  }
  return period;
}

std::size_t read_count(const char* name, const Text& value, const char* unit) {
  std::size_t count = 0;
  if (value && (is_one_of(*value, {"off", "auto"}) || absl::SimpleAtoi(*value, &count)))
    return count;
  refuse(absl::StrFormat("%s needs a whole number of %s, not %s", name, unit,
                         shown(value.value_or(""))));
}

std::string read_path(const char* name, const Text& value, const char* usual) {
  if (!value || is_one_of(*value, {"on", "yes", "true", "1"})) return usual;
  if (value->empty()) refuse(absl::StrFormat("%s= needs the name of a file", name));
  return is_one_of(*value, {"off", "no", "false", "0"}) ? "" : *value;
}

struct OptionReader {
  const char* name;
  const char* value_syntax;
  void (*read)(Options&, const char* name, const Text& value);
};

constexpr std::array<OptionReader, 19> readers{{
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
    {"stats-json", "[=FILE]",
     [](Options& to, auto name, auto& value) {
       to.stats_json = read_path(name, value, "thunkery.stats.json");
     }},
    {"log", "[=FILE]",
     [](Options& to, auto name, auto& value) { to.log = read_path(name, value, "-"); }},
    {"log-json", "[=FILE]",
     [](Options& to, auto name, auto& value) {
       to.log_json = read_path(name, value, "thunkery.log.jsonl");
     }},
    {"census", "[=FILE]",
     [](Options& to, auto name, auto& value) {
       to.census = read_path(name, value, "thunkery.hp");
     }},
    {"census-interval", "=SIZE",
     [](Options& to, auto name, auto& value) {
       to.census_interval = read_size(name, value, census_range);
     }},
    {"profile", "[=FILE]",
     [](Options& to, auto name, auto& value) {
       to.profile = read_path(name, value, "thunkery.pprof");
     }},
    {"profile-interval", "=SIZE",
     [](Options& to, auto name, auto& value) {
       to.profile_interval = read_size(name, value, profile_range);
     }},
    {"timeline", "[=FILE]",
     [](Options& to, auto name, auto& value) {
       to.timeline = read_path(name, value, "thunkery.trace.json");
     }},
}};

void read_setting(Options& options, const std::string& name, const Text& value) {
  const std::string canonical = absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", "-"}});
  for (const OptionReader& reader : readers) {
    if (canonical == reader.name) return reader.read(options, reader.name, value);
  }
  refuse(absl::StrFormat("unknown option %s", shown(name)));
}

/// Commas or spaces part the settings, and there may be spaces around "=" and before a unit.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_{text} {}

  /// Nothing at the end.
  Text name() {
    skip(separators);
    if (rest_.empty()) return {};
    return rest_.starts_with('=') ? "=" : take_until(",;\n \t\r=");
  }

  Text value() {
    skip(spaces);
    if (!rest_.starts_with('=')) return {};
    rest_.remove_prefix(1);
    skip(spaces);
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return in_quotes();
    const std::string word = take_until(separators);
    if (word.find_first_not_of("0123456789.") != std::string::npos) return word;
    Scanner ahead = *this;
    ahead.skip(spaces);
    const std::string unit = ahead.take_until(separators);
    if (!unit_value(unit)) return word;
    *this = ahead;
    return word + unit;
  }

 private:
  static constexpr std::string_view separators = ",;\n \t\r";
  static constexpr std::string_view spaces = separators.substr(3);

  void skip(std::string_view any_of) { take(rest_.find_first_not_of(any_of)); }
  std::string take_until(std::string_view any_of) { return take(rest_.find_first_of(any_of)); }
  std::string take(std::size_t count) {
    std::string taken{rest_.substr(0, count)};
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string in_quotes() {
    const std::string quote = take(1);
    std::string inside = take_until(quote);
    if (take(1).empty())
      refuse(absl::StrFormat("the quote before %s is not closed", shown(inside)));
    return inside;
  }

  std::string_view rest_;
};

void read_text(Options& options, std::string_view text) {
  Scanner scanner{text};
  while (const Text name = scanner.name()) read_setting(options, *name, scanner.value());
}

void check_whole(const Options& options) {
  const auto check_if_set = [](const char* name, std::size_t bytes, SizeRange range) {
    if (bytes != 0) check_size(name, size_text(bytes), static_cast<double>(bytes), range);
  };
  check_if_set("nursery", options.nursery, nursery_range);
  check_if_set("max-heap", options.max_heap, max_heap_range);
  check_if_set("census-interval", options.census_interval, census_range);
  check_if_set("profile-interval", options.profile_interval, profile_range);
  const auto check_at_most = [](const char* name, std::size_t count, std::size_t most) {
    if (count > most)
      refuse(absl::StrFormat("%s=%d is out of range: the most is %d", name, count, most));
  };
  check_at_most("workers", options.workers, 256);
  check_at_most("stop-warning", options.stop_warning_ms, 86'400'000);
  if (options.protect && getpagesize() > THK_BLOCK_SIZE) {
    refuse("protect needs pages of at most 32K, and this system's are larger: use verify,stress");
  }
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
  // Whoever sets an interval wants the samples.
  if (options.census_interval != 0 && options.census.empty()) options = options.with("census");
  if (options.profile_interval != 0 && options.profile.empty()) options = options.with("profile");
  // A program that asks for it has no other roots.
  options.conservative |= given.conservative;
  return options;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

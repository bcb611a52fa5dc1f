// Which options there are, and which values of them make sense together.
#include "gc/options/options.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string>

#include "gc/options/scanner.hpp"
#include "gc/options/setting.hpp"
#include "thunkery/core/mutator.h"
#include "thunkery/errors.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace settings {
namespace {

constexpr std::uint64_t addressable = std::uint64_t{1} << (word_size < 8 ? 32U : 47U);
constexpr std::uint64_t largest_size = std::min<std::uint64_t>(addressable, SIZE_MAX / 2 + 1);
constexpr SizeRange nursery_range{64 << 10, largest_size / 4};
constexpr SizeRange max_heap_range{gc::smallest_max_heap, largest_size};
constexpr SizeRange census_range{64 << 10, largest_size};
constexpr SizeRange profile_range{256, 1 << 30};

struct OptionReader {
  const char* name;
  const char* value_syntax;
  void (*read)(Options&, const Setting&);
};

constexpr std::array<OptionReader, 20> readers{{
    {"verify", "", [](Options& to, auto& given) { to.verify = given.as_switch(); }},
    {"protect", "", [](Options& to, auto& given) { to.protect = given.as_switch(); }},
    {"debug", "", [](Options& to, auto& given) { to.verify = to.protect = given.as_switch(); }},
    {"track-allocations", "",
     [](Options& to, auto& given) { to.track_allocations = given.as_switch(); }},
    {"conservative", "", [](Options& to, auto& given) { to.conservative = given.as_switch(); }},
    {"stress", "[=N]", [](Options& to, auto& given) { to.stress = given.as_period(); }},
    {"nursery", "=SIZE",
     [](Options& to, auto& given) { to.nursery = given.as_size(nursery_range); }},
    {"max-heap", "=SIZE",
     [](Options& to, auto& given) { to.max_heap = given.as_size(max_heap_range); }},
    {"workers", "=N", [](Options& to, auto& given) { to.workers = given.as_count("threads", 0); }},
    {"stop-warning", "=MILLISECONDS",
     [](Options& to, auto& given) {
       to.stop_warning_ms = given.as_count("milliseconds", Options{}.stop_warning_ms);
     }},
    {"stats", "", [](Options& to, auto& given) { to.stats = given.as_switch(); }},
    {"stats-json", "[=FILE]",
     [](Options& to, auto& given) { to.stats_json = given.as_path("thunkery.stats.json"); }},
    {"log", "[=FILE]", [](Options& to, auto& given) { to.log = given.as_path("-"); }},
    {"log-json", "[=FILE]",
     [](Options& to, auto& given) { to.log_json = given.as_path("thunkery.log.jsonl"); }},
    {"census", "[=FILE]",
     [](Options& to, auto& given) {
       to.census = given.as_path("thunkery.hp");
       if (to.census.empty()) to.census_interval = 0;
     }},
    {"census-interval", "=SIZE",
     [](Options& to, auto& given) { to.census_interval = given.as_size(census_range); }},
    {"profile", "[=FILE]",
     [](Options& to, auto& given) {
       to.profile = given.as_path("thunkery.pprof");
       if (to.profile.empty()) to.profile_interval = 0;
     }},
    {"profile-interval", "=SIZE",
     [](Options& to, auto& given) { to.profile_interval = given.as_size(profile_range); }},
    {"timeline", "[=FILE]",
     [](Options& to, auto& given) { to.timeline = given.as_path("thunkery.trace.json"); }},
    // Text, which may be a user's, cannot let in what the program has refused.
    {"use-environment", "=off",
     [](Options& to, auto& given) { to.use_environment &= given.as_switch(); }},
}};

/// Null if there is no such option.
const OptionReader* reader_of(const std::string& name) {
  const std::string canonical = absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", "-"}});
  for (const OptionReader& reader : readers) {
    if (canonical == reader.name) return &reader;
  }
  return nullptr;
}

void read_text(Options& options, std::string_view text) {
  Scanner scanner{text};
  while (const auto name = scanner.name()) {
    const OptionReader* reader = reader_of(*name);
    // Every name is ASCII, so anything else is spelled out, in case it is invisible.
    if (reader == nullptr)
      refuse(absl::StrFormat("unknown option \"%s\"", absl::CHexEscape(*name)));
    reader->read(options, {reader->name, scanner.value(reader_of)});
  }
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
}  // namespace settings

Options Options::parse(std::string_view text) { return Options{}.with(text); }

Options Options::with(std::string_view text) const { return settings::read_over(*this, text, ""); }

Options gc::effective_options(const Options& given) {
  const Options checked = given.with("");
  // secure_getenv: whoever runs a set-user-ID program does not get to configure it.
  const char* text = given.use_environment ? secure_getenv("THUNKERY_OPTIONS") : nullptr;
  Options options =
      text == nullptr ? checked : settings::read_over(checked, text, "in THUNKERY_OPTIONS, ");
  // Whoever sets an interval wants the samples.
  if (options.census_interval != 0 && options.census.empty()) options = options.with("census");
  if (options.profile_interval != 0 && options.profile.empty()) options = options.with("profile");
  // A program that asks for it has no other roots.
  options.conservative |= given.conservative;
  return options;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

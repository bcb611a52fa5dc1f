// Reads the input as options, and then as choices of what to write and how to spell it. It never
// makes a heap, since an option may name a file to write.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <optional>

#include "tests/model/checks.hpp"
#include "tests/model/choices.hpp"

namespace thunkery::test {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;

/// Empty if it is refused. Any other exception is a failure.
std::optional<Options> read(const std::string& text, const Options& base = {}) {
  try {
    return base.with(text);
  } catch (const OptionError& error) {
    const std::string message = error.what();
    require(absl::StartsWith(message, "thunkery: ") && absl::StrContains(message, "max-heap=SIZE"),
            "a refusal does not list the options");
    require(std::none_of(message.begin(), message.end(), absl::ascii_iscntrl),
            "a refusal has a control character");
    return {};
  }
}

/// The switches and the numbers. A file's name would depend on its case.
std::string written(const std::optional<Options>& options) {
  if (!options) return "refused";
  return absl::StrFormat(
      "verify=%d,protect=%d,track-allocations=%d,conservative=%d,stress=%d,nursery=%d,max-heap=%d,"
      "workers=%d,stop-warning=%d,stats=%d",
      options->verify, options->protect, options->track_allocations, options->conservative,
      options->stress, options->nursery, options->max_heap, options->workers,
      options->stop_warning_ms, options->stats);
}

/// As docs/options.md has it.
bool is_in_range(const Options& options) {
  return (options.nursery == 0 || options.nursery >= 64 * kib) && options.workers <= 256 &&
         (options.max_heap == 0 ||
          (options.max_heap >= 4 * mib && options.nursery <= options.max_heap / 2));
}

void check_text(const std::string& text) {
  const std::optional<Options> options = read(text);
  require(written(read(absl::AsciiStrToUpper(text))) == written(options), "case matters");
  const bool has_quotes = text.find_first_of("\"'") != std::string::npos;
  require(has_quotes ||
              read(absl::StrReplaceAll(text, {{",", ";"}, {";", "\n"}, {"\n", " , "}})) == options,
          "one separator differs from another");
  if (const std::size_t comma = text.find(',', text.size() / 2); comma != std::string::npos) {
    const std::optional<Options> first = read(text.substr(0, comma));
    require(!first || read(text.substr(comma), *first) == options,
            "two parts read in turn differ from the whole");
  }
  if (!options) return;
  require(is_in_range(*options), "an absurd value was taken");
  require(read(text, *options) == options, "reading twice differs from reading once");
  require(written(read(written(options))) == written(options), "options do not read back");
  require(!Options{.use_environment = false}.with(text).use_environment,
          "text let the environment in");
}

/// Writes settings in any of the documented ways, and knows what they mean.
class Writer {
 public:
  explicit Writer(Choices& choices) : choices_{choices} {}

  void add_setting() {
    switch (choices_.below(8)) {
      case 0:
        return add_switch("track-allocations", meant.track_allocations);
      case 1:
        add_switch("debug", meant.verify);
        meant.protect = meant.verify;
        return;
      case 2:
        return add_switch("verify", meant.verify);
      case 3:
        return add_size("nursery", meant.nursery);
      case 4:
        return add_size("max-heap", meant.max_heap);
      case 5:
        meant.stress = choices_.below(1000);
        return add("stress", std::to_string(meant.stress));
      case 6:
        return add_path("log", meant.log);
      default:
        meant.stop_warning_ms = choices_.below(100'000);
        return add("stop-warning", std::to_string(meant.stop_warning_ms));
    }
  }

  std::string text;
  Options meant;
  /// A size is refused as it is read, even if a later one replaces it.
  bool has_a_bad_size = false;

 private:
  void add(const std::string& name, const std::string& value) {
    text += choices_.one_in(4) ? absl::AsciiStrToUpper(name) : name;
    if (!value.empty()) text += choices_.one_of({"=", " =", "= ", " = "}) + value;
    text += choices_.one_of({",", ";", " ", "\n", ", "});
  }

  void add_switch(const char* name, bool& field) {
    field = choices_.one_in(2);
    add(name, field ? choices_.one_of({"", "on", "1"}) : choices_.one_of({"off", "0"}));
  }

  void add_path(const char* name, std::string& field) {
    field = "/";
    for (std::size_t rest = choices_.below(6); rest > 0; --rest)
      field += choices_.one_of({'a', 'K', '1', '.', ' ', ',', ';', '=', '\''});
    const bool is_one_word = field.find_first_of(" ,;") == std::string::npos;
    add(name, is_one_word && choices_.one_in(2) ? field : '"' + field + '"');
  }

  void add_size(const char* name, std::size_t& field) {
    // Sixteenths have exact decimal forms.
    const std::size_t sixteenths = choices_.below(1 << 12);
    const bool is_mega = !choices_.one_in(3);
    field = sixteenths * (is_mega ? mib : kib) / 16;
    if (field == 0) return add(name, "off");
    has_a_bad_size |= field < (&field == &meant.nursery ? 64 * kib : 4 * mib);
    if (choices_.one_in(5)) return add(name, std::to_string(field));
    const char* space = choices_.one_of({"", " "});
    add(name, absl::StrFormat("%d.%04d%s%c%s", sixteenths / 16, sixteenths % 16 * 625, space,
                              is_mega ? 'M' : 'k', choices_.one_of({"", "B", "iB"})));
  }

  Choices& choices_;
};

void check_meaning(Choices choices) {
  Writer writer{choices};
  for (int settings = 0; settings < 6 && choices.begin_step(); ++settings) writer.add_setting();
  const bool is_sound = !writer.has_a_bad_size && is_in_range(writer.meant);
  if (read(writer.text) == (is_sound ? std::optional{writer.meant} : std::nullopt)) return;
  throw std::runtime_error{"this was misread: " + writer.text};
}

}  // namespace
}  // namespace thunkery::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  thunkery::test::check_text({data, data + size});
  thunkery::test::check_meaning(thunkery::test::Choices{std::span{data, size}});
  return 0;
}

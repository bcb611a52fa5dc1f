#include "tool/request.hpp"

#include <absl/flags/flag.h>
#include <absl/flags/reflection.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <set>

ABSL_FLAG(bool, help, false, "print this");
ABSL_FLAG(bool, list, false, "list the workloads and their default sizes");
ABSL_FLAG(std::int64_t, threads, 1, "run it on each of N mutator threads of one heap");
ABSL_FLAG(std::string, options, "", "heap options over THUNKERY_OPTIONS, such as workers=1,verify");

ABSL_FLAG(std::int64_t, repetitions, 5, "runs at each setting, each in a process of its own");
ABSL_FLAG(std::vector<std::string>, nursery, {}, "nursery sizes to sweep, such as 1M,8M,auto");
ABSL_FLAG(std::vector<std::string>, max_heap, {}, "heap limits to sweep, such as 128M,256M,auto");
ABSL_FLAG(bool, json, false, "print JSON, with every run's counters, in place of the table");

ABSL_FLAG(std::int64_t, object_bytes, workloads::Synthetic{}.object_bytes,
          "the size of each object, header included");
ABSL_FLAG(double, survival, workloads::Synthetic{}.survival,
          "the share of objects that join the live data");
ABSL_FLAG(double, mutation, workloads::Synthetic{}.mutation,
          "stores into the live data for each allocation");
ABSL_FLAG(std::int64_t, live_mib, workloads::Synthetic{}.live_bytes >> 20U,
          "each thread's live data");

namespace tool {
namespace {

enum class Group { general, measuring, synthetic };

/// Abseil's own parser and help would spell the flags with underscores, and add a dozen of its own.
struct Flag {
  const char* name;
  /// Empty for a switch.
  const char* value;
  Group group;

  [[nodiscard]] absl::CommandLineFlag& definition() const {
    return *absl::FindCommandLineFlag(absl::StrReplaceAll(name, {{"-", "_"}}));
  }
};

constexpr auto flags = std::to_array<Flag>({
    {"help", "", Group::general},
    {"list", "", Group::general},
    {"threads", "N", Group::general},
    {"options", "TEXT", Group::general},
    {"repetitions", "N", Group::measuring},
    {"nursery", "SIZES", Group::measuring},
    {"max-heap", "SIZES", Group::measuring},
    {"json", "", Group::measuring},
    {"object-bytes", "N", Group::synthetic},
    {"survival", "RATE", Group::synthetic},
    {"mutation", "RATE", Group::synthetic},
    {"live-mib", "N", Group::synthetic},
});

template <class... Arguments>
[[noreturn]] void refuse(const absl::FormatSpec<Arguments...>& format,
                         const Arguments&... arguments) {
  throw UsageError{absl::StrFormat(format, arguments...)};
}

const Flag& flag_named(const std::string& typed) {
  const std::string name = typed == "-h" ? "--help" : absl::StrReplaceAll(typed, {{"_", "-"}});
  for (const Flag& flag : flags) {
    if (name == absl::StrCat("--", flag.name)) return flag;
  }
  refuse("there is no flag %s", typed);
}

struct CommandLine {
  std::vector<std::string> words;
  std::set<Group> groups;
};

/// Sets the flags, and gives the rest.
CommandLine read_flags(std::span<char*> arguments) {
  CommandLine line;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string argument = *next++;
    if (argument.size() < 2 || argument[0] != '-' ||
        absl::ascii_isdigit(static_cast<unsigned char>(argument[1]))) {
      line.words.push_back(argument);
      continue;
    }
    const std::size_t equals = argument.find('=');
    const Flag& flag = flag_named(argument.substr(0, equals));
    std::string value = "true";
    if (equals != std::string::npos) {
      value = argument.substr(equals + 1);
    } else if (*flag.value != 0) {
      if (next == arguments.end()) refuse("--%s needs a value", flag.name);
      value = *next++;
    }
    if (std::string error; !flag.definition().ParseFrom(value, &error)) {
      refuse("--%s needs %s, not \"%s\"", flag.name,
             flag.definition().IsOfType<bool>()     ? "no value"
             : flag.definition().IsOfType<double>() ? "a number"
                                                    : "a whole number",
             value);
    }
    line.groups.insert(flag.group);
  }
  return line;
}

template <class Number>
Number in_range(const char* name, const absl::Flag<Number>& flag,
                std::type_identity_t<Number> least, std::type_identity_t<Number> most) {
  const Number value = absl::GetFlag(flag);
  if (value >= least && value <= most) return value;
  throw UsageError{absl::StrCat("--", name, " is from ", least, " to ", most, ", not ", value)};
}

workloads::Synthetic read_synthetic() {
  const auto object_bytes = static_cast<std::size_t>(in_range(
      "object-bytes", FLAGS_object_bytes, workloads::Synthetic::least_object_bytes, 1 << 28));
  if (object_bytes % 8 != 0) refuse("--object-bytes is a multiple of 8, not %d", object_bytes);
  // The ring is one array, with a word for each object.
  const auto most_mib = std::min<std::uint64_t>(
      thunkery::max_array_bytes / thunkery::word_size >> 15U, std::uint64_t{1} << 16U);
  return {
      .object_bytes = object_bytes,
      .survival = in_range("survival", FLAGS_survival, 0, 1),
      .mutation = in_range("mutation", FLAGS_mutation, 0, 1000),
      .live_bytes = static_cast<std::size_t>(in_range("live-mib", FLAGS_live_mib, 0,
                                                      static_cast<std::int64_t>(most_mib)))
                    << 20U,
  };
}

const workloads::Workload& workload_named(const std::string& name) {
  for (const workloads::Workload& workload : workloads::all) {
    if (absl::EqualsIgnoreCase(std::string{workload.name}, name)) return workload;
  }
  const auto show = [](std::string* out, const auto& workload) { *out += workload.name; };
  refuse("there is no workload \"%s\"; choose from %s", name,
         absl::StrJoin(workloads::all, ", ", show));
}

Job read_job(const CommandLine& line) {
  if (line.words.empty()) refuse("name a workload; --list describes them");
  if (line.words.size() > 2) refuse("\"%s\" is one word too many, after NAME SIZE", line.words[2]);
  const workloads::Workload& workload = workload_named(line.words[0]);
  Job job{.workload = &workload,
          .size = workload.default_size,
          .synthetic = {},
          .threads = static_cast<std::size_t>(in_range("threads", FLAGS_threads, 1, 1024))};
  if (line.words.size() == 2 && (!absl::SimpleAtoi(line.words[1], &job.size) || job.size < 0 ||
                                 job.size > workload.max_size)) {
    refuse("the size of %s is a whole number from 0 to %d, not \"%s\"", workload.name,
           workload.max_size, line.words[1]);
  }
  if (workload.run == workloads::synthetic) {
    job.synthetic = read_synthetic();
  } else if (line.groups.contains(Group::synthetic)) {
    refuse("--object-bytes, --survival, --mutation and --live-mib are for synthetic, not %s",
           workload.name);
  }
  return job;
}

thunkery::Options options_with(const thunkery::Options& options, const char* source,
                               const std::string& text) try {
  return options.with(text);
} catch (const thunkery::OptionError& error) {
  refuse("in %s, %s", source, absl::StripPrefix(error.what(), "thunkery: "));
}

/// A heap would put the environment on top, and so undo a sweep.
thunkery::Options read_options(const workloads::Workload& workload) {
  const char* environment = secure_getenv("THUNKERY_OPTIONS");
  thunkery::Options options{.use_environment = false};
  if (environment != nullptr) options = options_with(options, "THUNKERY_OPTIONS", environment);
  options = options_with(options, "--options", absl::GetFlag(FLAGS_options));
  options.conservative |= workload.needs_conservative_roots;
  return options;
}

/// The flag has the name of the option, which reads each size.
std::vector<std::size_t> read_sweep(const std::string& name, const std::vector<std::string>& texts,
                                    std::size_t thunkery::Options::*field,
                                    const thunkery::Options& options) {
  if (texts.empty()) return {options.*field};
  std::vector<std::size_t> sizes;
  sizes.reserve(texts.size());
  for (const std::string& text : texts) {
    sizes.push_back(options_with({}, ("--" + name).c_str(), absl::StrCat(name, "=", text)).*field);
  }
  return sizes;
}

std::string flags_of(Group group) {
  std::string text;
  for (const Flag& flag : flags) {
    if (flag.group != group) continue;
    const absl::CommandLineFlag& definition = flag.definition();
    const bool has_value = *flag.value != 0;
    const std::string fallback = has_value ? definition.DefaultValue() : "";
    absl::StrAppendFormat(&text, "  --%-16s %s%s\n",
                          absl::StrCat(flag.name, has_value ? "=" : "", flag.value),
                          definition.Help(), fallback.empty() ? "" : " (" + fallback + ")");
  }
  return text;
}

}  // namespace

Request parse_request(std::span<char*> arguments) {
  using Action = Request::Action;
  const CommandLine line = read_flags(arguments);
  Request request;
  if (absl::GetFlag(FLAGS_help)) return request;
  if (absl::GetFlag(FLAGS_list)) {
    request.action = Action::list;
    return request;
  }
  request.action = Action::checksum;
  if (line.groups.contains(Group::measuring)) {
    request.action = absl::GetFlag(FLAGS_json) ? Action::json : Action::table;
  }
  request.job = read_job(line);
  request.options = read_options(*request.job.workload);
  request.nurseries = read_sweep("nursery", absl::GetFlag(FLAGS_nursery),
                                 &thunkery::Options::nursery, request.options);
  request.max_heaps = read_sweep("max-heap", absl::GetFlag(FLAGS_max_heap),
                                 &thunkery::Options::max_heap, request.options);
  request.repetitions =
      static_cast<std::size_t>(in_range("repetitions", FLAGS_repetitions, 1, 10'000));
  return request;
}

std::string help() {
  return absl::StrCat(
      "usage: thunkery-bench NAME [SIZE] [FLAGS]\n\n"
      "Runs a workload once and prints its checksum, and then a latency workload's stalls.\n",
      flags_of(Group::general), "\nAny of these measures it instead.\n", flags_of(Group::measuring),
      "\nThese shape the workload \"synthetic\".\n", flags_of(Group::synthetic),
      "\nExamples:\n"
      "  thunkery-bench gcbench --repetitions=9\n"
      "  thunkery-bench trees 18 --nursery=1M,8M,auto --max-heap=32M,64M\n"
      "  thunkery-bench synthetic --survival=0.2 --mutation=0.1 --threads=2 --json\n");
}

std::string workload_list() {
  std::string text = absl::StrFormat("%-18s  %9s\n", "NAME", "SIZE (N)");
  for (const workloads::Workload& workload : workloads::all) {
    absl::StrAppendFormat(&text, "%-18s  %9d  %s\n", workload.name, workload.default_size,
                          workload.summary);
  }
  return text;
}

}  // namespace tool

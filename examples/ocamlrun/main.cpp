// thunkery-ocamlrun FILE ARGS...: runs an OCaml bytecode executable, with its values on our heap.
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <vector>

#include "errors.hpp"
#include "machine/interpreter.hpp"
#include "primitives/numerals.hpp"
#include "runtime.hpp"
#include "uncaught.hpp"

namespace ocamlrun {
namespace {

constexpr int failure_status = 2;

constexpr const char* usage_text =
    "usage: thunkery-ocamlrun FILE [ARGS...]\n"
    "Runs a bytecode executable of OCaml 4.13. THUNKERY_OPTIONS configures the heap, and\n"
    "OCAMLRUNPARAM=l=WORDS limits the stack.\n";

/// A number, which may end in k, M or G.
std::size_t parse_words(std::string_view text) {
  const std::size_t scale = text.empty() ? 0 : std::string_view{"kMG"}.find(text.back()) + 1;
  const auto count = parse_integer(text.substr(0, text.size() - (scale != 0 ? 1 : 0)), 64);
  if (!count || *count > max_block_size >> (10 * scale)) {
    throw FatalError{absl::StrFormat("l=%s in OCAMLRUNPARAM is not a number of words", text)};
  }
  return *count << (10 * scale);
}

/// OCaml's other parameters tune its own collector.
std::size_t stack_limit_words() {
  std::size_t words = std::size_t{1} << 20U;
  const char* parameters = secure_getenv("OCAMLRUNPARAM");
  if (parameters == nullptr) return words;
  for (const absl::string_view each : absl::StrSplit(parameters, ',')) {
    const std::string_view parameter{each.data(), each.size()};
    if (parameter.starts_with("l=")) words = parse_words(parameter.substr(2));
  }
  return words;
}

int run_to_end(Runtime& runtime) {
  try {
    run_program(runtime);
    return EXIT_SUCCESS;
  } catch (const thunkery::Raised& raised) {
    report_uncaught(runtime, raised);
    return failure_status;
  }
}

/// So that what a program printed before it failed is not lost.
void flush_what_can_be(const OpenChannels& channels) {
  for (const auto& channel : channels) {
    try {
      channel->flush();
    } catch (const PredefinedException&) {
      // The error that is on its way matters more.
    }
  }
}

int run_file(const std::vector<std::string>& arguments) {
  Runtime runtime{Executable{arguments.front()}, arguments, stack_limit_words()};
  try {
    return run_to_end(runtime);
  } catch (const Exit& exit) {
    return exit.status;
  } catch (const FatalError&) {
    flush_what_can_be(runtime.open_channels);
    throw;
  }
}

}  // namespace
}  // namespace ocamlrun

int main(int argc, char** argv) {
  const std::vector<std::string> arguments{argv + 1, argv + argc};
  const bool wants_help = !arguments.empty() && (arguments[0] == "--help" || arguments[0] == "-h");
  if (arguments.empty() || wants_help) {
    std::fputs(ocamlrun::usage_text, wants_help ? stdout : stderr);
    return wants_help ? EXIT_SUCCESS : ocamlrun::failure_status;
  }
  try {
    return ocamlrun::run_file(arguments);
  } catch (const std::exception& error) {
    absl::FPrintF(stderr, "thunkery-ocamlrun: %s: %s\n", arguments[0], error.what());
    return ocamlrun::failure_status;
  }
}

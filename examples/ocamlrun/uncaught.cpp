#include "uncaught.hpp"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <cstdio>
#include <string>

#include "machine/interpreter.hpp"
#include "values/raw.hpp"

namespace ocamlrun {
namespace {

void describe_argument(std::string* text, Value argument) {
  if (argument.is_immediate()) {
    absl::StrAppendFormat(text, "%d", argument.as_integer());
  } else if (tag_of(argument) == BlockTag::string) {
    absl::StrAppendFormat(text, "\"%s\"", text_of(argument));
  } else {
    *text += '_';
  }
}

/// An exception is its constructor, whose first field is its name; or a block of that and the
/// arguments.
std::string describe_exception(Value exception) {
  if (tag_of(exception) == BlockTag::object) return std::string{text_of(field_at(exception, 0))};
  const std::string name{text_of(field_at(field_at(exception, 0), 0))};
  std::span<const Value> arguments = fields_of(exception).subspan(1);
  const bool holds_location =
      name == "Match_failure" || name == "Assert_failure" || name == "Undefined_recursive_module";
  if (holds_location) arguments = fields_of(arguments.front());
  return name + "(" + absl::StrJoin(arguments, ", ", describe_argument) + ")";
}

}  // namespace

void report_uncaught(Runtime& runtime, const thunkery::Raised& raised) {
  // Printexc, if the program has it, does all this and knows the program's own printers.
  const Value handler = runtime.named_value("Printexc.handle_uncaught_exception");
  const Value at_exit = runtime.named_value("Pervasives.do_at_exit");
  try {
    if (handler.is_pointer()) {
      const Value given_exception = call_function(runtime, handler, raised.value());
      call_function(runtime, given_exception, /*is_in_debugger*/ boolean(false));
      return;
    }
    if (at_exit.is_pointer()) call_function(runtime, at_exit, unit);
  } catch (const thunkery::Raised&) {
    // The first exception is the one to report.
  }
  absl::FPrintF(stderr, "Fatal error: exception %s\n", describe_exception(raised.value()));
}

}  // namespace ocamlrun

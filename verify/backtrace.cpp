#include "verify/backtrace.hpp"
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <algorithm>
#include "closures/symbols.hpp"
#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

Backtrace capture_backtrace() noexcept {
  Backtrace backtrace{};
  unw_backtrace(backtrace.data(), backtrace.size());
  return backtrace;
}

std::vector<std::string> symbolise(const Backtrace& backtrace) {
  std::vector<std::string> lines;
  bool is_own = true;
  for (const void* frame : backtrace) {
    if (frame == nullptr) break;
    // The instruction after a call may belong to the next function.
    const Symbol symbol = symbol_at(address_of(frame) - 1);
    // Of the library's frames at the start, the last says which of its calls was made.
    const std::string name = without_variant(symbol.name);
    if (is_own && name != symbol.name) {
      lines.clear();
    } else {
      is_own = is_own && absl::StartsWith(symbol.name, "absl::");
    }
    lines.push_back(printable(absl::StrFormat(
        "%s in %s", name.empty() ? absl::StrFormat("%p", frame) : name, symbol.object)));
  }
  return lines;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

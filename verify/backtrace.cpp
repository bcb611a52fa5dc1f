#include "verify/backtrace.hpp"
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#ifdef THUNKERY_LIBUNWIND
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#define THUNKERY_BACKTRACE unw_backtrace
#else
#include <execinfo.h>
#define THUNKERY_BACKTRACE ::backtrace
#endif
#include <algorithm>
#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

Backtrace capture_backtrace() noexcept {
  Backtrace backtrace{};
  THUNKERY_BACKTRACE(backtrace.data(), static_cast<int>(backtrace.size()));
  return backtrace;
}

Backtrace capture_interrupted(const void* handlers_caller) noexcept {
  const Backtrace all = capture_backtrace();
  const auto* caller = std::find(all.begin(), all.end() - 1, handlers_caller);
  if (*caller != handlers_caller) return all;
  Backtrace interrupted{};
  std::copy(caller + 1, all.end(), interrupted.begin());
  // It is at an instruction, where the others are after one.
  interrupted[0] = pointer_to<void>(address_of(interrupted[0]) + 1);
  return interrupted;
}

std::string describe(const Symbol& symbol) {
  return printable(absl::StrFormat("%s%s(%s+%#x)", without_variant(symbol.name),
                                   symbol.name.empty() ? "" : " ", symbol.object, symbol.offset));
}

std::vector<std::string> symbolise(const Backtrace& backtrace) {
  std::vector<std::string> lines;
  bool is_own = true;
  const std::string own_prefix = "thunkery::" + std::string{variant_namespace};
  for (const void* frame : backtrace) {
    if (frame == nullptr) break;
    // The instruction after a call may belong to the next function.
    const Symbol symbol = symbol_at(address_of(frame) - 1);
    // Of the library's frames at the start, the last says which of its calls was made.
    if (is_own && absl::StartsWith(symbol.name, own_prefix)) {
      lines.clear();
    } else {
      is_own = is_own && absl::StartsWith(symbol.name, "absl::");
    }
    lines.push_back(describe(symbol));
    if (symbol.name == "main") break;
  }
  return lines;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

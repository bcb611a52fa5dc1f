#include "verify/backtrace.hpp"

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <execinfo.h>
#include <link.h>
#ifdef THUNKERY_LIBUNWIND
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#endif
#include <algorithm>

#include "closures/process/locks.hpp"
#include "closures/process/uncancellable.hpp"
#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

int walk_stack(void** buffer, int size) {
#ifdef THUNKERY_LIBUNWIND
  // libunwind is fast because it remembers each address's frame, and nothing makes it forget those
  // of a library that has been unloaded.
  const auto has_unloaded = [](dl_phdr_info* info, std::size_t /*size*/, void* /*data*/) {
    return info->dlpi_subs != 0 ? 1 : -1;
  };
  if (dl_iterate_phdr(has_unloaded, nullptr) < 0) return unw_backtrace(buffer, size);
#endif
  return ::backtrace(buffer, size);
}

}  // namespace

Backtrace capture_backtrace() noexcept {
  Backtrace backtrace{};
  capture_backtrace(backtrace);
  return backtrace;
}

std::span<void*> capture_backtrace(std::span<void*> buffer) noexcept {
  const Uncancellable uncancellable;
  // Both unwinders have locks of their own, which a fork must not find held.
  const auto lock = hold(ProcessLock::backtrace);
  return buffer.first(
      static_cast<std::size_t>(walk_stack(buffer.data(), static_cast<int>(buffer.size()))));
}

// The instruction after a call may belong to the next function.
Symbol caller_at(const void* return_address) { return symbol_at(address_of(return_address) - 1); }

bool is_in_library(const Symbol& symbol) {
  return absl::StartsWith(symbol.name, "thunkery::" + std::string{variant_namespace}) ||
         absl::StartsWith(symbol.name, "absl::") ||
         (absl::StartsWith(symbol.name, "thk_") && !absl::StartsWith(symbol.name, "thk_entry_"));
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

  for (const void* frame : backtrace) {
    if (frame == nullptr) break;
    const Symbol symbol = caller_at(frame);
    // Of the library's frames at the start, the last says which of its calls was made.
    is_own = is_own && is_in_library(symbol);
    if (is_own && !absl::StartsWith(symbol.name, "absl::")) lines.clear();
    lines.push_back(describe(symbol));
    if (symbol.name == "main") break;
  }
  return lines;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

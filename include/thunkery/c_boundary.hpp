// Calling C++ from C, and C from C++, so that no exception crosses.
#pragma once

#include <cxxabi.h>

#include <concepts>
#include <string>

#include "thunkery/c/error.h"
#include "thunkery/detail/library_frames.hpp"
#include "thunkery/info_table.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

namespace detail {
/// Makes the exception that is being handled this thread's last error.
void keep_last_error() noexcept;
void call_error_handler();
}  // namespace detail

/// Returns `body()` as a `Result`. If that throws, it fails as calls of the C API do.
template <class Result>
Result called_from_c(std::invocable auto body) {
  try {
    if constexpr (std::same_as<decltype(body()), void>) {
      return body(), true;
    } else if constexpr (std::same_as<decltype(body()), Step>) {
      return detail::to_c(body());
    } else {
      return body();
    }
  } catch (const abi::__forced_unwind&) {
    throw;  // The thread is being cancelled, which C code expects to pass through it.
  } catch (...) {
    detail::keep_last_error();
  }
  // Outside the clause, since the handler may longjmp.
  detail::call_error_handler();
  return {};
}

/// called_from_c() for a safe point, whose function must be `noinline`: see Note [Library frames].
template <class Result>
[[gnu::always_inline]] inline Result safe_point_from_c(thk_mutator* mutator, auto body) {
  const Address entry = detail::save_callers_registers();
  return called_from_c<Result>([&] {
    // It ends before the error handler is called, which may longjmp.
    const detail::LibraryEntry library{*mutator, entry};
    return body();
  });
}

/// For C code that has failed: throws the thread's last error, and clears it.
[[noreturn]] void rethrow_last_error();

/// A copy to pass to free(). Throws std::bad_alloc.
char* to_c_string(const std::string& text);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

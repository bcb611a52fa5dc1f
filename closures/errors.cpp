// The throwing halves of the inline checks, kept out of the fast paths.
#include "closures/errors.hpp"

#include <absl/strings/str_format.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "closures/registry.hpp"
#include "thunkery/allocate.hpp"
#include "thunkery/array.hpp"
#include "thunkery/roots.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

std::string name_of(Value value) {
  if (value.is_immediate()) return "an immediate";
  const Info info = value.closure()->info();
  return absl::StrFormat("%s%s", is_thunk(info->kind) ? "the thunk " : "", info->name());
}

void fatal(std::string_view message) noexcept {
  absl::FPrintF(stderr, "thunkery: %s\n", message);
  std::abort();
}

void fatal(const std::exception& error) noexcept {
  absl::FPrintF(stderr, "%s\n", error.what());
  std::abort();
}

void detail::throw_out_of_range(std::size_t start, std::size_t count, std::size_t length) {
  throw std::out_of_range{
      count == 1
          ? absl::StrFormat("thunkery: index %d is outside an array of length %d", start, length)
          : absl::StrFormat("thunkery: %d elements from index %d do not fit an array of length %d",
                            count, start, length)};
}

void detail::throw_too_long(std::size_t length) {
  throw std::length_error{
      absl::StrFormat("thunkery: an array of length %d would be larger than the limit of %d bytes",
                      length, max_array_bytes)};
}

void detail::throw_past_reservation(bool fits) {
  if (!fits) throw std::length_error{"thunkery: this closure was not among those reserved"};
  throw std::logic_error{
      "thunkery: a Reservation was used after another allocation or a collection"};
}

void detail::throw_immutable(Value closure) {
  const char* reason = "it is stale: it was in no root during a collection";
  if (closure.is_immediate()) {
    reason = "it is an immediate";
  } else if (registered_statics().contains(closure.address())) {
    reason = "static closures are immutable";
  }
  throw std::logic_error{
      absl::StrFormat("thunkery: cannot store into %#x: %s", closure.bits(), reason)};
}

void detail::throw_empty_handle() {
  throw std::logic_error{"thunkery: an empty Handle belongs to no heap, so it cannot be set"};
}

}  // namespace thunkery::inline THUNKERY_VARIANT

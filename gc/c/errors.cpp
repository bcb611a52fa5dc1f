// Each thread's last error.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <stdexcept>
#include <utility>

#include "gc/c/conversions.hpp"
#include "gc/mutator/finalizers.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

thread_local std::exception_ptr last_error;

struct ErrorHandler {
  void (*function)(void*) = nullptr;
  void* data = nullptr;
};
constinit thread_local ErrorHandler error_handler;

/// Null unless the last error is one.
template <class Error>
const Error* last_error_as() {
  try {
    if (last_error) std::rethrow_exception(last_error);
  } catch (const Error& error) {
    return &error;
  } catch (...) {
  }
  return nullptr;
}

}  // namespace

void detail::keep_last_error() noexcept { last_error = std::current_exception(); }

void detail::call_error_handler() {
  if (error_handler.function != nullptr) error_handler.function(error_handler.data);
}

void rethrow_last_error() {
  if (!last_error)
    throw std::logic_error{
        "thunkery: C code failed, or gave a step of zeros, with no error to pass on"};
  std::rethrow_exception(std::exchange(last_error, nullptr));
}

char* to_c_string(const std::string& text) {
  char* copy = strdup(text.c_str());
  return copy != nullptr ? copy : throw std::bad_alloc{};
}

THK_BEGIN_DECLARATIONS

thk_error thk_last_error() {
  if (!last_error) return THK_NO_ERROR;
  if (last_error_as<std::bad_alloc>() != nullptr) return THK_HEAP_EXHAUSTED;
  if (last_error_as<Raised>() != nullptr) return THK_RAISED;
  if (last_error_as<gc::FinalizerMustWait>() != nullptr) return THK_FINALIZER_MUST_WAIT;
  if (last_error_as<std::invalid_argument>() != nullptr) return THK_INVALID_ARGUMENT;
  if (last_error_as<std::out_of_range>() != nullptr) return THK_OUT_OF_RANGE;
  if (last_error_as<std::length_error>() != nullptr) return THK_TOO_LONG;
  if (last_error_as<std::domain_error>() != nullptr) return THK_DIVISION_BY_ZERO;
  return last_error_as<std::logic_error>() != nullptr ? THK_MISUSE : THK_OTHER_ERROR;
}

const char* thk_error_message() {
  if (const auto* error = last_error_as<std::exception>()) return error->what();
  if (last_error_as<gc::FinalizerMustWait>() != nullptr) {
    return "thunkery: this finalizer needs a thunk that the interrupted code is evaluating: pass "
           "the failure on, and it will run again when that has its value";
  }
  return last_error ? "thunkery: C++ code threw something that has no message" : "";
}

thk_value thk_raised_value() {
  const auto* raised = last_error_as<Raised>();
  return raised != nullptr ? raised->value() : Value{};
}

void thk_clear_error() { last_error = nullptr; }

thk_value thk_throw(thk_mutator* mutator, thk_value exception) {
  if (thk_failed(exception)) return exception;
  // This is no failure of the call, so the error handler is not told.
  try {
    last_error = std::make_exception_ptr(Raised{from_c(mutator), exception});
  } catch (const std::bad_alloc&) {
    detail::keep_last_error();
  }
  return thk_failed_value();
}

void thk_set_error_handler(void (*handler)(void*), void* data) { error_handler = {handler, data}; }

void thk_exit_on_error(void* /*data*/) {
  // Code that relies on this handler tests no result, so it cannot pass the failure on.
  if (thk_last_error() == THK_FINALIZER_MUST_WAIT) rethrow_last_error();
  std::fprintf(stderr, "%s\n", thk_error_message());
  std::exit(1);  // NOLINT(concurrency-mt-unsafe)
}

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT

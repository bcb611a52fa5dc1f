// Exceptions as values, and values as C++ exceptions.
#pragma once

#include <exception>

#include "thunkery/exception.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Makes the statics that stand for the library's errors, while there is memory to do it with.
void prepare_failures();

/// A C++ exception that is not a Raised, as a value. No handler frame takes one. A safe point.
Value box_native_exception(Mutator& mutator, const std::exception_ptr& exception);
bool is_native_exception(Value exception);

/// Whether it is one of the library's failures whose cause may pass, so that no thunk is to blame.
bool is_transient(Value exception);

/// A thunk that raises `exception` whenever it is forced. It allocates unless that is a Failure.
Value raiser_of(Mutator& mutator, Value exception);

[[noreturn]] void throw_as_native(Mutator& mutator, Value exception);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

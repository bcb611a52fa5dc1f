// The end of a program that raised an exception and did not catch it.
#pragma once

#include "runtime.hpp"

namespace ocamlrun {

/// Runs what at_exit was given, and describes the exception on standard error.
void report_uncaught(Runtime& runtime, const thunkery::Raised& raised);

}  // namespace ocamlrun

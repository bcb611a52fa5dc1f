// Running bytecode. Both calls throw thunkery::Raised for an exception that OCaml does not catch.
#pragma once

#include "values/blocks.hpp"

namespace ocamlrun {

class Runtime;

void run_program(Runtime& runtime);

/// Calls back into OCaml, from wherever a collection could happen.
Value call_function(Runtime& runtime, Value function, Value argument);

}  // namespace ocamlrun

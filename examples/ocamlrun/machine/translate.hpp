// From OCaml's instructions to this machine's operations.
#pragma once

#include <cstddef>

#include "executable.hpp"
#include "machine/program.hpp"

namespace ocamlrun {

/// Throws FatalError for an unknown instruction, or a jump, global or primitive that is not there.
/// As with ocamlrun, the code is trusted to respect its types.
Program translate(const Executable& executable, std::size_t global_count);

}  // namespace ocamlrun

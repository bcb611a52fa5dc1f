// The way into the code that runs operations.
#pragma once

#include "machine/registers.hpp"

namespace ocamlrun {

/// Runs operations until one stops or throws.
void execute(const Registers& registers);

}  // namespace ocamlrun

// The process's table of signals that have handlers.
#pragma once

#include <csignal>
#include "thunkery/mutator.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Calls the handler of each of the mutator's signals that has been received and not handled.
void run_signal_handlers(Mutator& mutator);
[[nodiscard]] bool has_signal_handlers(const Mutator& mutator);

/// Installs `handler`, during which all signals are blocked. Throws std::invalid_argument for a
/// signal that cannot be caught, or that must be dealt with before its thread goes on.
struct sigaction install_handler(int signal, void (*handler)(int, siginfo_t*, void*));

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// The process's table of signals that have handlers.
#pragma once

#include <csignal>

#include "thunkery/mutator.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Calls the handler of each of the mutator's signals that has been received and not handled.
void run_signal_handlers(Mutator& mutator);
/// For a mutator that ends before its SignalHandlers. Their signals are then dropped.
void stop_serving_signals(const Mutator& mutator);

using SystemHandler = void(int, siginfo_t*, void*);

/// Gives a signal to `handler` for good, so that no SignalHandler can have it. Throws as making
/// one of those does.
void reserve_signal(int signal, SystemHandler* handler);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

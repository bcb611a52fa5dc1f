// For back ends on x86-64 that keep the heap limit in a register. docs/polling.md has the code.
#pragma once

#include <csignal>

#include "thunkery/mutator.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

#ifdef __x86_64__

/// While it exists, every request to the mutator also sends `signal` to its thread. If that finds
/// `in_managed_code` set, it zeroes the register in the interrupted context. Otherwise the code
/// picks the request up from `limit_mask` when it next sets the flag.
class RegisterLimit {
 public:
  /// On the mutator's thread, which can have one at a time. `limit_register` is a REG_ constant of
  /// <ucontext.h>. The signal stays reserved for this, so no SignalHandler can have it. Throws
  /// std::invalid_argument and std::logic_error.
  RegisterLimit(Mutator& mutator, int limit_register, int signal = SIGURG);
  ~RegisterLimit();
  RegisterLimit(const RegisterLimit&) = delete;
  RegisterLimit& operator=(const RegisterLimit&) = delete;

 private:
  static void on_signal(int signal, siginfo_t* info, void* context);

  Mutator& mutator_;
  int limit_register_;
};

#endif

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

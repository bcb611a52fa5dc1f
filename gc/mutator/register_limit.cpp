#include "thunkery/register_limit.hpp"

#include <ucontext.h>

#include <stdexcept>

#include "gc/mutator/mutator_core.hpp"
#include "gc/mutator/signals.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

#ifdef __x86_64__

namespace {

// With this model, reading it allocates nothing, so a signal handler may.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::atomic<RegisterLimit*>
    of_this_thread = nullptr;

}  // namespace

RegisterLimit::RegisterLimit(Mutator& mutator, int limit_register, int signal)
    : mutator_{mutator}, limit_register_{limit_register} {
  if (limit_register < 0 || limit_register >= REG_RSP) {
    throw std::invalid_argument{
        "thunkery: the limit must be in a general register, from REG_R8 to REG_RCX"};
  }
  if (of_this_thread != nullptr)
    throw std::logic_error{"thunkery: this thread has a RegisterLimit already"};
  gc::reserve_signal(signal, on_signal);
  of_this_thread = this;
  mutator.core().limit().also_signal(signal);
}

RegisterLimit::~RegisterLimit() {
  mutator_.core().limit().also_signal(0);
  of_this_thread = nullptr;
}

void RegisterLimit::on_signal(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const RegisterLimit* self = of_this_thread;
  if (self == nullptr) return;
  const detail::Registers& registers = self->mutator_.registers();
  if (registers.in_managed_code.load() != 0 && registers.limit_mask.load() == 0) {
    static_cast<ucontext_t*>(context)->uc_mcontext.gregs[self->limit_register_] = 0;
  }
}

#endif

}  // namespace thunkery::inline THUNKERY_VARIANT

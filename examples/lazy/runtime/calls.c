#include "calls.h"

enum { native_stack_bytes = 32 << 10 };

uintptr_t lazy_native_stack_limit;

void lazy_limit_native_stack(void) {
  lazy_native_stack_limit = (uintptr_t)__builtin_frame_address(0) - native_stack_bytes;
}

thk_step lazy_bounce(thk_mutator* m, thk_value function, thk_value* arguments, size_t count) {
  thk_step step = thk_call(m, function, arguments, count);
  (void)THK_POLL(m, step.value);
  return step;
}

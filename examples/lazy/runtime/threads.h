// Green threads, and channels on which a sender and a receiver meet. A thread is a stack.
#pragma once

#include <thunkery/thunkery.h>

void lazy_start_threads(thk_mutator* m);
void lazy_stop_threads(void);
bool lazy_is_channel(thk_value value);

// Primitives.
thk_step lazy_fork(thk_mutator* m, thk_value action, thk_value go);
thk_step lazy_yield(thk_mutator* m, thk_value go);
thk_step lazy_new_channel(thk_mutator* m, thk_value go);
thk_step lazy_send(thk_mutator* m, thk_value channel, thk_value message, thk_value go);
thk_step lazy_receive(thk_mutator* m, thk_value channel, thk_value go);

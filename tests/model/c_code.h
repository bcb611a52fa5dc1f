// Closures and frames that are declared in C, since the macros for that do not compile as C++.
#pragma once

#include "thunkery/thunkery.h"

#ifdef __cplusplus
extern "C" {
#endif

// A record is a value, a raw word and a value.
thk_info model_record_info(void);
thk_value model_make_record(thk_mutator* mutator, thk_value first, thk_word raw, thk_value second);
thk_value model_pin_record(thk_mutator* mutator, thk_value first, thk_word raw, thk_value second);
thk_value model_put_record(thk_mutator* mutator, thk_value first, thk_word raw, thk_value second);
thk_value model_put_record_interruptibly(thk_mutator* mutator, thk_value first, thk_word raw,
                                         thk_value second);
thk_value model_static_record(thk_value first, thk_word raw, thk_value second);
/// Its second value, or a failed one if any test says that it is not a record.
thk_value model_read_record(thk_value record);

/// A thunk for `target`, which is its first field.
thk_value model_make_delay(thk_mutator* mutator, thk_value target, bool gives_step);
thk_value model_put_selector(thk_mutator* mutator, thk_value selectee, uint16_t field);

/// A function that gives an array of what it holds and its three arguments.
thk_info model_gather_info(void);
thk_value model_make_gather(thk_mutator* mutator, thk_value held);
thk_step model_call(thk_mutator* mutator, thk_value function, thk_value argument);

/// A frame that passes its fields to model_deliver(), and lets the returned value through.
bool model_push_delivery(thk_mutator* mutator, void* owner, const void* model, thk_value held);
bool model_deliver(void* owner, const void* model, thk_value held);

/// Gives `kept` back.
thk_value model_poll(thk_mutator* mutator, thk_value kept);

#ifdef __cplusplus
}
#endif

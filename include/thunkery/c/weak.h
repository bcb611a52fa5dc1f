// Ephemerons, finalizers, memory outside the heap, and identity.
#pragma once

#include "thunkery/c/error.h"

THK_BEGIN_DECLARATIONS

/// With the key as the value, it is a weak pointer.
thk_value thk_make_ephemeron(thk_mutator* mutator, thk_value key, thk_value value);
/// False if the key has died. Either output may be null. Requires an ephemeron.
bool thk_read_ephemeron(thk_value ephemeron, thk_value* key, thk_value* value);

/// When `key` dies, has a poll apply `function` to it, once.
bool thk_add_finalizer(thk_mutator* mutator, thk_value key, thk_value function);

/// A closure that owns `data`, and declares `bytes` outside the heap. `release` is called exactly
/// once, also if this fails.
thk_value thk_make_resource(thk_mutator* mutator, void* data, size_t bytes, void (*release)(void*));
/// Null once it has been released. Requires a resource.
void* thk_resource_data(thk_value resource);
bool thk_set_external_bytes(thk_mutator* mutator, thk_value resource, size_t bytes);
bool thk_release(thk_mutator* mutator, thk_value resource);

/// A number that stays the same for the life of a closure, and is never 0.
uint64_t thk_identity(thk_mutator* mutator, thk_value value);

THK_END_DECLARATIONS

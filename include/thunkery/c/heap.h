// Heaps, mutators and collection.
#pragma once

#include "thunkery/c/error.h"

THK_BEGIN_DECLARATIONS

typedef struct thk_heap thk_heap;

/// `options` is text such as "max-heap=256M, conservative", or null. THUNKERY_OPTIONS goes on top.
thk_heap* thk_heap_create(const char* options) THK_LINK(thk_heap_create);
/// Its memory stays while it has a mutator, or a root other than a stable pointer. Like each
/// `destroy`, it ignores null.
void thk_heap_destroy(thk_heap* heap);

/// Attaches this thread, which from now on holds up other threads' collections until it reaches a
/// safe point or thk_leave(). It fails if no collection makes room for its stack.
thk_mutator* thk_mutator_create(thk_heap* heap);
void thk_mutator_destroy(thk_mutator* mutator);
thk_heap* thk_heap_of(thk_mutator* mutator);

/// THK_SHRINKING also compacts, and gives all free memory back to the system.
typedef enum thk_collection { THK_MINOR, THK_MAJOR, THK_SHRINKING } thk_collection;
bool thk_collect(thk_mutator* mutator, thk_collection collection);

/// Refuses code that was generated for another target, variant or version, and names each field
/// that differs. `fingerprint` is the THK_ABI_FINGERPRINT of <thunkery/abi.h>, or any of its
/// fields.
bool thk_check_abi(const char* fingerprint);

THK_END_DECLARATIONS

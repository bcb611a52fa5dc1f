// With roots.
#include "thunkery/thunkery.h"

#define WORKLOAD(name) precise_##name
typedef thk_root Held;
#define HOLD(mutator, value) thk_root_push(mutator, value)
#define LET_GO(mutator, held) thk_root_pop(mutator, held)
#define RESERVE(mutator, bytes, ...) THK_RESERVE(mutator, bytes, __VA_ARGS__)

#include "workloads/c/trees_and_map.h"

THK_TABLE(Fork);
THK_TABLE(Red);
THK_TABLE(Black);

// With no rooting code at all.
#include "thunkery/thunkery.h"

#define WORKLOAD(name) conservative_##name
typedef thk_value Held;
#define HOLD(mutator, value) (value)
#define LET_GO(mutator, held) (held)
#define RESERVE(mutator, bytes, ...) THK_RESERVE(mutator, bytes)

#include "workloads/c/trees_and_map.h"

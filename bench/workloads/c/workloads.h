// `trees` and `map` in C. Each exits if the heap is exhausted.
#pragma once

#include "thunkery/core/table.h"

THK_BEGIN_DECLARATIONS

int64_t precise_trees(thk_mutator* mutator, int32_t n);
int64_t precise_map(thk_mutator* mutator, int32_t n);

/// These two need the option `conservative`.
int64_t conservative_trees(thk_mutator* mutator, int32_t n);
int64_t conservative_map(thk_mutator* mutator, int32_t n);

THK_END_DECLARATIONS

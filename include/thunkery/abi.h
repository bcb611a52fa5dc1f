/* The offsets, sizes and constants of the target, as THK_ABI_ macros that assembly can use, and
   THK_ABI_FINGERPRINT for thk_check_abi(). The build generates one file for each variant. */
#pragma once

#if defined(THUNKERY_COMPACT)
#include "thunkery/abi/compact.h"
#elif defined(THUNKERY_ODD)
#include "thunkery/abi/odd.h"
#elif defined(THUNKERY_SEPARATE)
#include "thunkery/abi/separate.h"
#else
#include "thunkery/abi/default.h"
#endif

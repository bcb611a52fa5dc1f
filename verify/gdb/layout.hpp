// The sizes and offsets that thunkery.py reads, so that it needs no debug information.
#pragma once

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Only makes the linker keep them.
void keep_layout_for_gdb();

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

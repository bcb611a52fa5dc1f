// Placing info tables in permanent memory.
#pragma once

#include "thunkery/info_table.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// Registers a permanent copy of a valid table. What `details` points to must be permanent.
Info register_copy(const InfoTable& table, const InfoDetails& details);

}  // namespace thunkery::inline THUNKERY_VARIANT

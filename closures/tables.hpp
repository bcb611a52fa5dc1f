// Placing info tables in permanent memory, and recognising them.
#pragma once

#include <optional>
#include <string>

#include "thunkery/info_table.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// Registers a permanent copy of a valid table. What `details` points to must be permanent.
Info register_copy(const InfoTable& table, const InfoDetails& details);

/// The name in what looks like a table that ends at `end`. Any address will do.
std::optional<std::string> name_of_unregistered_table(Address end);

}  // namespace thunkery::inline THUNKERY_VARIANT

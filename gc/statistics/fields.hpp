// The names that statistics go by in every format.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "thunkery/statistics.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

const char* name_of(thk_extent extent);

nlohmann::ordered_json fields_of(const CollectionReport& report);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

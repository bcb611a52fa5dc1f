// The options that a new heap runs with.
#pragma once

#include "thunkery/options.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

inline constexpr std::size_t smallest_max_heap = 4 << 20;

/// Applies THUNKERY_OPTIONS, unless refused, and checks the result. Throws OptionError.
Options effective_options(const Options& given);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

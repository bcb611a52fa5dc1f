// Checking what generated code was built for. The build makes thunkery/abi.h and a JSON file.
#pragma once

#include <string_view>

#include "thunkery/variant.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Compares a fingerprint, such as "word_size=8 mutator_hp=0", with this library. It is the
/// THK_ABI_FINGERPRINT or the "fingerprint" that the code was generated from, or any of its fields.
/// Throws std::invalid_argument, which names each field that differs.
void check_abi(std::string_view fingerprint);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

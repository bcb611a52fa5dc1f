// Checks the statics that every heap shares, and the SRTs that lead to them.
#pragma once

#include "verify/slot_checker.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

void check_statics(SlotChecker& slots, Findings& findings);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

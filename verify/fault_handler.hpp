// Turning a fault in protected memory into a report.
#pragma once

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Once for the process. Any other fault goes on to the handler that was there before.
void install_fault_handler();

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

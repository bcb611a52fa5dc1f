// Reading closures that may be damaged, without a fault.
#pragma once

#include <cstddef>

#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Requires a valid header.
bool is_aligned(const Closure& closure);

/// The size of a closure with a valid header, or 0 if it is more than `room` words.
std::size_t size_within(const Closure& closure, std::size_t room);

/// The closure or frame at an address, if its header is valid and all of it can be read.
const Closure* readable_closure(Address address);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

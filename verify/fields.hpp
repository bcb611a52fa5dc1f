// A closure's fields as the printers see them.
#pragma once

#include <string>
#include <vector>

#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// A printer shows the fields of no more closures than this.
inline constexpr std::size_t most_closures_shown = 1000;

struct Field {
  /// The whole of a field that is no pointer; what goes before one that is.
  std::string text;
  /// What it points to, if that can be read.
  const Closure* target = nullptr;
};

Field field_for(Value value, std::string label = {});
/// The first few of them. Requires a closure from readable_closure().
std::vector<Field> fields_of(const Closure& closure);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

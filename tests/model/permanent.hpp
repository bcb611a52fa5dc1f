// The random mutator's tables and statics. These are never freed, so a process makes them once.
#pragma once

#include <array>
#include <vector>

#include "thunkery/thunkery.hpp"

namespace thunkery::test {

struct Two : Constructor<0, 2> {
  Value first;
  Value second;
};

struct RandomShape {
  Info info;
  std::vector<bool> holds_value;
};

/// The smallest first, up to the size of a large closure.
const std::vector<RandomShape>& random_shapes();

/// Each is a Two of 1 and the one before, and the first of 1 and 0.
const std::array<Value, 3>& static_chain();

}  // namespace thunkery::test

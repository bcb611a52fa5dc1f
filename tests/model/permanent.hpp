// The random mutator's tables and statics. These are never freed, so a process makes them once.
#pragma once

#include <vector>

#include "tests/model/graph.hpp"

namespace thunkery::test {

struct Two : Constructor<0, 2> {
  Value first;
  Value second;
  THUNKERY_SHARED_TABLE;
};

struct Weighted : Constructor<1, 2> {
  double weight;
  Value item;
};

struct RandomShape {
  Info info;
  std::vector<bool> holds_value;
};

Info make_either_table(const TableSpec& spec, bool in_c);

/// The smallest first, up to the size of a large closure.
const std::vector<RandomShape>& random_shapes();

/// A constructor whose layout has a length.
Info sequence_table(Layout layout, bool in_c);

/// One that was made in each way, with a new node. The first is a Two.
std::vector<Both> add_statics(Graph& graph);

}  // namespace thunkery::test

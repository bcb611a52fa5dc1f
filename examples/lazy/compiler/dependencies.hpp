// Which local definitions need each other.
#pragma once

#include "syntax.hpp"

namespace lazy {

struct Group {
  std::vector<const Node*> definitions;
  bool is_recursive;
};

/// Cuts some declarations, in their order, wherever no earlier one mentions a later one.
std::vector<Group> groups_of(const Node& declarations);

}  // namespace lazy

// The random mutator's looks into the heap, which must find what the model has and change nothing.
#include <absl/strings/match.h>

#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

void RandomMutator::inspect_one() {
  const Both both = any_node([](const Node& /*node*/) { return true; });
  if (both.node() == nullptr) return;
  const std::string name{Info{both.node()->header} -> name()};
  require(looks_like_closure_ptr(both.real), "a closure does not look like one");
  require(absl::StrContains(show(both.real, below(4)), name), "a closure is shown as another");
  require(absl::StrContains(to_graphviz(both.real, below(3)), name),
          "a closure is drawn as another");
  if (!one_in(4)) return;
  require(!retaining_path(heap_, both.real).empty(), "nothing retains a reachable closure");
}

}  // namespace thunkery::test

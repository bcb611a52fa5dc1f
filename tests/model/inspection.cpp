// The random mutator's looks into the heap, which must find what the model has and change nothing.
#include <absl/strings/match.h>

#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

void RandomMutator::inspect_one() {
  const Both both = any_node();
  if (both.node() == nullptr) return;
  const Value value = both.real;
  const Info info{both.node()->header};
  const std::string name{in_c() ? thk_name(info) : info->name()};
  const auto is_table = in_c() ? thk_looks_like_info_ptr : looks_like_info_ptr;
  require(is_table(info.header()) && !is_table(value.bits()), "a table is not told from a closure");
  const auto is_pointer = [&](Value word) {
    return in_c() ? thk_looks_like_closure_ptr(word) : looks_like_closure_ptr(word);
  };
  require(is_pointer(value) && !is_pointer(Value{}), "a closure is not told from an immediate");

  const std::size_t depth = below(3);
  const std::string shown = in_c() ? text_from(thk_show(value, depth)) : show(value, depth);
  require(absl::StrContains(shown, name), "a closure is shown as another");
  const std::string drawn =
      in_c() ? text_from(thk_to_graphviz(value, depth)) : to_graphviz(value, depth);
  require(absl::StrContains(drawn, name), "a closure is drawn as another");
  if (!one_in(4)) return;
  require(in_c() ? !text_from(thk_retaining_path(c_heap_, value)).empty()
                 : !retaining_path(heap_, value).empty(),
          "nothing retains a reachable closure");
}

}  // namespace thunkery::test

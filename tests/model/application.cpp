// The random mutator's functions and partial applications.
#include "tests/model/api.hpp"
#include "tests/model/c_code.h"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

/// Gives an array of what it holds and its three arguments.
struct Gather : Function<3> {
  Value held;
  Value call(Mutator& mutator, std::span<Value> arguments) const {
    const Ref<Array> all = make_array(mutator, 4, held);
    copy(mutator, all, 1, arguments);
    return all;
  }
  static Code entry;
};
THUNKERY_FUNCTION(Gather)

}  // namespace

void RandomMutator::apply_one() {
  const Word partial = info_of<detail::PartialApplication>().header();
  const Both function = any_node([&](const Node& node) {
    return node.header == partial || node.header == info_of<Gather>().header() ||
           node.header == model_gather_info().header;
  });
  if (function.node() == nullptr) {
    const Both held = any_value();
    const Value fresh = in_c() ? unless_failed(model_make_gather(c_mutator_, held.real))
                               : make<Gather>(mutator_, held.real);
    return keep(born_fixed(fresh, {held.model}));
  }

  // As in a partial application: a length, the function, then its arguments.
  std::vector<Field> words = function.node()->words;
  if (function.node()->header != partial) words = {RawWord{1}, function.model};
  require((in_c() ? thk_arity(function.real) : arity(function.real)) == 5 - words.size(),
          "an arity differs");
  std::vector<Value> arguments;
  while (words.size() < 5 && (arguments.empty() || one_in(2))) {
    const Both argument = any_value();
    arguments.push_back(argument.real);
    words.push_back(argument.model);
  }
  words[0] = RawWord{static_cast<Word>(words.size() - 1)};
  if (words.size() == 5) words[1] = std::get<Node*>(words[1])->words[0];
  keep(born_fixed(apply_somehow(function.real, arguments), words));
}

Value RandomMutator::apply_somehow(Value function, std::span<Value> arguments) {
  const bool is_counted_at_run_time = arguments.size() != 1 || one_in(2);
  if (one_in(2)) {
    return is_counted_at_run_time ? api().apply(function, arguments)
                                  : apply(mutator_, function, arguments[0]);
  }
  return api().run([&] {
    if (is_counted_at_run_time) return api().call(function, arguments);
    return in_c() ? unless_failed(model_call(c_mutator_, function, arguments[0]))
                  : call(mutator_, function, arguments[0]);
  });
}

}  // namespace thunkery::test

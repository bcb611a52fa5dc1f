// The random mutator's calls of the C API, among them some that must be refused and change nothing.
#include <absl/cleanup/cleanup.h>

#include "tests/model/random_mutator.hpp"
#include "thunkery/c_boundary.hpp"
#include "thunkery/thunkery.h"

namespace thunkery::test {
namespace {

void require_refusal(bool has_failed, thk_error error) {
  require(has_failed && thk_last_error() == error, "a bad call was not refused as it should be");
  thk_clear_error();
}

}  // namespace

Value unless_failed(thk_value value) {
  if (thk_failed(value)) rethrow_last_error();
  return value;
}

void RandomMutator::call_from_c() {
  thk_mutator* const mutator = &mutator_.registers();
  const Both both = any_value();
  switch (below(5)) {
    case 0: {
      const std::size_t length = any_length();
      const Value array = unless_failed(thk_make_array(mutator, length, both.real, THK_PINNED));
      return keep(born(array, array_of(length, both.model), Placement::pinned));
    }
    case 1: {
      const auto native = set_while_in_scope(can_suspend_, false);
      return keep({unless_failed(thk_force(mutator, both.real)), both.model});
    }
    case 2: {
      const thk_root root = thk_root_push(mutator, both.real);
      if (root.frame == 0) rethrow_last_error();
      const absl::Cleanup pop = [&] { thk_root_pop(mutator, root); };
      if (!thk_collect(mutator, THK_MINOR)) rethrow_last_error();
      return keep({thk_root_get(root), both.model});
    }
    case 3: {
      thk_value kept = both.real;
      // NOLINTNEXTLINE(modernize-avoid-c-arrays)
      if (!THK_POLL(mutator, kept)) rethrow_last_error();
      return keep({kept, both.model});
    }
    default:
      return swap_from_c(both);
  }
}

void RandomMutator::swap_from_c(const Both& desired) {
  const Both target =
      any_node([](const Node& node) { return !node.words.empty() && !node.is_fixed; });
  if (target.node() == nullptr) return;
  const std::size_t word = below(target.node()->words.size());
  Field& field = target.node()->words[word];
  if (std::holds_alternative<RawWord>(field)) return;

  const auto* slot = pointer_to<thk_value>(address_of(&target.slot(word)));
  const bool is_right = one_in(2);
  // The model never stores this.
  const Value stranger = failure(Failure::Cause::loop);
  thk_value expected = is_right ? peek(target.slot(word)) : stranger;
  require(thk_compare_and_swap(&mutator_.registers(), target.real, slot, &expected, desired.real) ==
              is_right,
          "compare-and-swap gave the wrong answer");
  if (!is_right) return keep({expected, field});
  field = desired.model;
}

void RandomMutator::misuse_from_c() {
  thk_mutator* const mutator = &mutator_.registers();
  const Value value = any_value().real;
  const Both array = any_node([](const Node& node) { return node.is_array; });
  if (array.node() == nullptr) {
    const Value fixed = statics_[0].real;
    return require_refusal(!thk_store(mutator, fixed, thk_fields(fixed), value), THK_MISUSE);
  }
  const std::size_t length = thk_length(array.real);
  const std::size_t start = below(length + 1);
  const std::size_t too_many = one_in(2) ? length - start + 1 : SIZE_MAX - below(length + 1);
  switch (below(5)) {
    case 0:
      return require_refusal(!thk_fill(mutator, array.real, start, too_many, value),
                             THK_OUT_OF_RANGE);
    case 1:
      return require_refusal(!thk_shrink(mutator, array.real, length + 1), THK_OUT_OF_RANGE);
    case 2:
      return require_refusal(!thk_drop(mutator, array.real), THK_INVALID_ARGUMENT);
    case 3:
      return require_refusal(!thk_release(mutator, array.real), THK_INVALID_ARGUMENT);
    default:
      return require_refusal(
          thk_failed(thk_make_array(mutator, SIZE_MAX / (1 + below(4)), value, THK_MOVABLE)),
          THK_TOO_LONG);
  }
}

}  // namespace thunkery::test

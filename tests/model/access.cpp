// The random mutator's reads and writes of fields.
#include <algorithm>

#include "tests/model/api.hpp"
#include "tests/model/c_code.h"
#include "tests/model/permanent.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

bool is_value(const Field& field) { return !std::holds_alternative<RawWord>(field); }

/// The length comes before the fields.
std::size_t first_field(const Node& node) {
  return Info { node.header } -> has_length() ? 1 : 0;
}

/// By the calls that need to know the type.
Value read_typed(const Both& both, std::size_t index) {
  if (both.node()->is_array) return load(both.real.as<Array>()->at(index));
  if (both.real.is<Two>())
    return index == 0 ? get<0>(both.real.as<Two>()) : both.real.as<Two>()->second;
  if (index == 2 && both.node()->header == model_record_info().header) {
    const thk_value second = model_read_record(both.real);
    require(!thk_failed(second), "a record was not recognised");
    return second;
  }
  return field(both.real, index);
}

}  // namespace

void RandomMutator::check_the_shape_of(const Both& both) {
  const Node& node = *both.node();
  const Info info{node.header};
  const Closure& closure = *both.real.closure();
  require(in_c() ? thk_is(both.real, info) : closure.info() == info, "a closure has another table");
  require(both.real.is<Two>() == (info == info_of<Two>()), "is() differs");
  if (info == info_of<Two>() || info == info_of<Weighted>())
    require(both.real.matches<Two>() == (info == info_of<Two>()), "matches() differs");
  if (info->kind == Kind::constructor) {
    require(
        (in_c() ? thk_constructor_index(both.real) : constructor_index(both.real)) == info->index,
        "a constructor's index differs");
  }
  // The model leaves out the padding after its last field.
  if (info != info_of<Weighted>())
    require(closure.field_count() == node.words.size() - first_field(node), "a size differs");

  const auto values =
      static_cast<std::size_t>(std::count_if(node.words.begin(), node.words.end(), is_value));
  std::size_t slots = 0;
  closure.for_each_slot([&](const Value& /*slot*/) { ++slots; });
  require(slots == values, "the number of slots differs");
  if (!info->has_length())
    return require(Closure::count_values(*info) == values, "the number of values differs");
  require(
      (in_c() ? thk_length(both.real) : closure.length()) == std::get<RawWord>(node.words[0]).bits,
      "a length differs");
}

void RandomMutator::read_one() {
  const Both both = any_node([](const Node& node) {
    return Info { node.header } -> kind <= Kind::array;
  });
  if (both.node() == nullptr) return;
  check_the_shape_of(both);
  const Node& node = *both.node();
  if (node.words.size() == first_field(node)) return;
  const std::size_t index = below(node.words.size() - first_field(node));
  const Field& model = node.words[first_field(node) + index];
  require(both.real.closure()->holds_value(index) == is_value(model), "a field is of another sort");

  if (is_value(model)) {
    const thk_value* fields =
        first_field(node) != 0 ? thk_elements(both.real) : thk_fields(both.real);
    const Value value = in_c() ? Value{thk_load(fields + index)} : read_typed(both, index);
    require(value.bits() == both.slot(first_field(node) + index).bits(), "another field was read");
    return keep({value, model});
  }
  const void* raw = both.real.closure()->raw_fields();
  if (both.real.is<Bytes>())
    raw = in_c() ? thk_bytes(both.real)
                 : static_cast<const void*>(view(both.real.as<Bytes>()).data());
  require(static_cast<const Word*>(raw)[index] == std::get<RawWord>(model).bits,
          "a raw field differs");
}

/// There is no node if none was found.
std::pair<Both, std::size_t> RandomMutator::any_writable_word() {
  const Both target =
      any_node([](const Node& node) { return !node.words.empty() && !node.is_fixed; });
  if (target.node() == nullptr) return {};
  const std::size_t word = below(target.node()->words.size());
  return {is_value(target.node()->words[word]) ? target : Both{}, word};
}

void RandomMutator::write_one() {
  const auto [target, word] = any_writable_word();
  if (target.node() == nullptr) return;
  const Both value = any_value();
  if (!one_in(3)) {
    api().store_slot(target.real, target.slot(word), value.real);
  } else if (target.node()->is_array) {
    store(mutator_, target.real.as<Array>(), word - 1, value.real);
  } else if (target.real.is<Two>()) {
    store(mutator_, target.real.as<Two>(), word == 0 ? &Two::first : &Two::second, value.real);
  } else {
    store_field(mutator_, target.real, word - first_field(*target.node()), value.real);
  }
  target.node()->words[word] = value.model;
}

void RandomMutator::swap_one() {
  const auto [target, word] = any_writable_word();
  if (target.node() == nullptr) return;
  const Both desired = any_value();
  const bool is_right = one_in(2);
  // The model never stores a failure.
  Value expected = is_right ? peek(target.slot(word)) : failure(Failure::Cause::loop);
  const bool has_swapped =
      target.real.is<Cell>()
          ? compare_and_swap(mutator_, target.real.as<Cell>(), &Cell::value, expected, desired.real)
          : api().compare_and_swap_slot(target.real, target.slot(word), expected, desired.real);
  require(has_swapped == is_right, "compare-and-swap gave the wrong answer");
  Field& model = target.node()->words[word];
  if (!is_right) return keep({expected, model});
  model = desired.model;
}

void RandomMutator::write_in_bulk() {
  const auto is_array = [](const Node& node) { return node.is_array; };
  const Both target = any_node(is_array);
  const Both source = any_node(is_array);
  if (target.node() == nullptr || source.node() == nullptr) return;
  const auto to = target.real.as<Array>();
  const auto from = source.real.as<Array>();
  const std::size_t count = below(std::min(to->size(), from->size()) + 1);
  const std::size_t to_start = below(to->size() - count + 1);
  const std::size_t from_start = below(from->size() - count + 1);

  std::vector<Field> written{source.node()->words.data() + 1 + from_start,
                             source.node()->words.data() + 1 + from_start + count};
  if (one_in(2)) {
    api().copy(to, to_start, from->elements().subspan(from_start, count));
  } else {
    const Both value = any_value();
    api().fill(to, to_start, count, value.real);
    written.assign(count, value.model);
  }
  std::copy(written.begin(), written.end(), target.node()->words.data() + 1 + to_start);
}

}  // namespace thunkery::test

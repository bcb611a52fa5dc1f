// What an interpreter does to closures by hand.
#include <algorithm>
#include <utility>

#include "tests/model/api.hpp"
#include "tests/model/permanent.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

constexpr std::size_t record_sizes = 6;

/// Two constructors of each size, the smallest first.
const std::vector<Info>& record_tables() {
  static const std::vector<Info> tables = [] {
    std::vector<Info> made;
    for (std::size_t index = 0; index < 2 * record_sizes; ++index) {
      made.push_back(make_either_table({.name = "Record",
                                        .layout = PointersFirst{.values = index / 2},
                                        .index = index,
                                        .changeable = true},
                                       index % 4 < 2));
    }
    return made;
  }();
  return tables;
}

}  // namespace

Both RandomMutator::allocate_blank() {
  const std::size_t index = below(record_tables().size());
  const Info info = record_tables()[index];
  std::optional<Blank> blank = api().try_make_blank(info, index / 2);
  if (!blank) blank = api().make_blank(info, index / 2);
  Node node{.header = info.header(), .tag = Tag::last, .words = {}};
  for (std::size_t i = 0; i < index / 2; ++i) {
    const Both field = any_value();
    blank->fields[i] = field.real;
    node.words.push_back(field.model);
  }
  return born(blank->closure->value(), node);
}

void RandomMutator::reshape_one() {
  const Both target = any_node([](const Node& node) {
    const std::vector<Info>& tables = record_tables();
    return !node.is_fixed &&
           (node.is_array || std::count(tables.begin(), tables.end(), Info{node.header}) != 0);
  });
  if (target.node() == nullptr) return;
  Node& node = *target.node();
  // A word that pointed into what is cut off would no longer keep the closure.
  for (std::size_t i = 0; i < ambiguous_.size(); ++i) {
    if (ambiguous_[i].node() == &node) ambiguous_word(i) = static_cast<Word>(node.address);
  }
  if (node.is_array) {
    const std::size_t length = below(node.words.size());
    api().shrink(target.real, length);
    node.words.resize(1 + length);
    node.words[0] = RawWord{static_cast<Word>(length)};
    if (!node.is_large() && std::exchange(node.is_held_by_its_size, false)) --node.holds;
    return;
  }
  const std::size_t index = below(2 * (node.words.size() + 1));
  api().change_constructor(target.real, record_tables()[index]);
  node.header = record_tables()[index].header();
  node.words.resize(index / 2);
}

}  // namespace thunkery::test

#include "dependencies.hpp"

#include <absl/container/flat_hash_map.h>

namespace lazy {
namespace {

/// From 1, for each name that is defined.
using Places = absl::flat_hash_map<std::string, std::size_t>;

// It takes no account of shadowing, which can only make a group larger than it need be.
std::size_t last_mentioned(const Node& node, const Places& places) {
  const auto found = node.form == Form::variable ? places.find(node.text) : places.end();
  std::size_t last = found == places.end() ? 0 : found->second;
  for (const Node& child : node.children) last = std::max(last, last_mentioned(child, places));
  return last;
}

}  // namespace

std::vector<Group> groups_of(const Node& declarations) {
  Places places;
  for (const Node& each : declarations.children) {
    if (each.form == Form::definition) places.emplace(each.text, places.size() + 1);
  }
  std::vector<Group> groups;
  std::size_t reach = 0;
  for (const Node& each : declarations.children) {
    if (each.form != Form::definition) continue;
    const std::size_t place = places.at(each.text);
    const std::size_t last = last_mentioned(each, places);
    if (reach < place) groups.push_back({{}, last >= place});
    groups.back().definitions.push_back(&each);
    reach = std::max(reach, last);
  }
  return groups;
}

}  // namespace lazy

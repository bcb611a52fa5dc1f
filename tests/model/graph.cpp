#include "tests/model/graph.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

namespace thunkery::test {
namespace {

const char* difference_in_place(const Both& both) {
  const Node& node = *both.node();
  const Address address = both.real.address();
  if (*pointer_to<Word>(address) != node.header) return "a header differs";
  if (node.holds != 0 && address != node.address) return "a closure moved that must not";
  if (node.aligned_word != SIZE_MAX && address_of(&both.slot(node.aligned_word)) % 8 != 0) {
    return "a double is misaligned";
  }
  return nullptr;
}

}  // namespace

std::string first_difference(std::span<const Both> roots) {
  absl::flat_hash_map<const Node*, Address> places;
  absl::flat_hash_set<Address> taken;
  std::vector<Both> pending{roots.begin(), roots.end()};
  while (!pending.empty()) {
    const Both both = pending.back();
    pending.pop_back();
    if (const Int* number = std::get_if<Int>(&both.model)) {
      if (both.real.bits() != Value::integer(*number).bits()) return "an immediate differs";
      continue;
    }
    if (const RawWord* raw = std::get_if<RawWord>(&both.model)) {
      if (both.real.bits() != raw->bits) return "a raw word differs";
      continue;
    }
    const Node& node = *both.node();
    if (both.real.is_immediate()) return "a pointer became an immediate";
    if (both.real.tag() != node.tag && both.real.tag() != Tag::unknown) return "a tag differs";
    const auto [place, is_new] = places.try_emplace(&node, both.real.address());
    if (place->second != both.real.address()) return "one closure became two";
    if (!is_new) continue;
    if (!taken.insert(both.real.address()).second) return "two closures became one";
    if (const char* difference = difference_in_place(both)) return difference;
    for (std::size_t word = 0; word < node.words.size(); ++word)
      pending.push_back(both.child(word));
  }
  return "";
}

}  // namespace thunkery::test

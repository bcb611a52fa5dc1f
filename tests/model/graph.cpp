#include "tests/model/graph.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cstring>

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

Value word_of(Value closure, std::size_t word) {
  return pointer_to<Value>(closure.address())[word];
}

std::optional<Value> settle(Value value) {
  while (!value.is_evaluated() && is_thunk(value.closure()->info()->kind)) {
    const Kind kind = value.closure()->info()->kind;
    const Value state = word_of(value, 1);
    if (kind == Kind::reentrant || detail::is_blackhole(state)) return std::nullopt;
    if (state.bits() != 0 || kind == Kind::thunk) {
      value = state.bits() != 0 ? state : word_of(value, 2);
      continue;
    }
    const std::uint16_t field = *pointer_to<std::uint16_t>(value.address() + 3 * word_size);
    const std::optional<Value> selectee = settle(word_of(value, 2));
    if (!selectee || field == UINT16_MAX) return selectee;
    value = word_of(*selectee, 1U + field);
  }
  return value;
}

void follow_ephemeron(const Both& both, std::vector<Both>& pending) {
  const auto [key, value] = *both.node()->weak;
  const Ephemeron& real = *both.real.as<Ephemeron>();
  if (real.key()) {
    pending.insert(pending.end(), {{*real.key(), key}, {*real.value(), value}});
  } else {
    std::get<Node*>(key)->dead() = true;
  }
}

}  // namespace

void append_raw(std::vector<Field>& words, std::span<const std::byte> bytes) {
  for (std::size_t i = 0; i < bytes.size(); i += word_size) {
    RawWord word{0};
    std::memcpy(&word.bits, &bytes[i], std::min(word_size, bytes.size() - i));
    words.emplace_back(word);
  }
}

Node node_of(Info info, std::vector<Field> words) {
  return {.header = info.header(), .tag = info->tag, .words = std::move(words)};
}

Node array_of(std::size_t length, const Field& element) {
  Node node = node_of(info_of<Array>(), std::vector(length + 1, element));
  node.words[0] = RawWord{static_cast<Word>(length)};
  node.is_array = true;
  return node;
}

Node bytes_of(std::string_view text, Info info) {
  Node node = node_of(info, {RawWord{static_cast<Word>(text.size())}});
  append_raw(node.words, std::as_bytes(std::span{text}));
  node.aligned_word = 1;
  return node;
}

Both Both::settled() const {
  if (std::holds_alternative<RawWord>(model)) return *this;
  const std::optional<Value> value = settle(real);
  return value ? Both{*value, model} : Both{};
}

std::string first_difference(std::span<const Both> roots) {
  absl::flat_hash_map<Node*, Address> places;
  absl::flat_hash_set<Address> taken;
  std::vector<Both> pending{roots.begin(), roots.end()};
  while (!pending.empty()) {
    const Both both = pending.back().settled();
    pending.pop_back();
    if (const Int* number = std::get_if<Int>(&both.model)) {
      if (both.real.bits() != Value::integer(*number).bits()) return "an immediate differs";
      continue;
    }
    if (const RawWord* raw = std::get_if<RawWord>(&both.model)) {
      if (both.real.bits() != raw->bits) return "a raw word differs";
      continue;
    }
    Node& node = *both.node();
    if (both.real.is_immediate()) return "a pointer became an immediate";
    if (both.real.tag() != node.tag && both.real.tag() != Tag::unknown) return "a tag differs";
    const auto [place, is_new] = places.try_emplace(&node, both.real.address());
    if (place->second != both.real.address()) return "one closure became two";
    if (!is_new) continue;
    if (!taken.insert(both.real.address()).second) return "two closures became one";
    if (const char* difference = difference_in_place(both)) return difference;
    if (node.weak) follow_ephemeron(both, pending);
    for (std::size_t word = 0; word < node.words.size(); ++word) {
      // Most words of the largest closures are raw, or repeat the one before.
      const Both child = both.child(word);
      if (child.model == Field{RawWord{child.real.bits()}}) continue;
      if (word == 0 || child.real.bits() != both.slot(word - 1).bits() ||
          child.model != node.words[word - 1])
        pending.push_back(child);
    }
  }
  const bool any_dead = std::any_of(places.begin(), places.end(),
                                    [](const auto& place) { return place.first->dead().load(); });
  return any_dead ? "a reachable closure was found dead" : "";
}

}  // namespace thunkery::test

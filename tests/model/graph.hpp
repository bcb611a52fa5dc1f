// A model of a heap's contents that shares no code with the collector: not even the decoding of
// layouts, since a shared walker would share its bugs.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "thunkery/thunkery.hpp"

namespace thunkery::test {

struct Node;

struct RawWord {
  Word bits;
  friend bool operator==(RawWord, RawWord) = default;
};

/// An immediate, an edge, or bits that only look like one.
using Field = std::variant<Int, Node*, RawWord>;

struct Node {
  Word header;
  Tag tag;
  /// Every word after the header, the length included.
  std::vector<Field> words;
  /// The word that must be at a multiple of 8, if any.
  std::size_t aligned_word = SIZE_MAX;
  bool is_static = false;
  bool is_array = false;
  /// While this is not zero, the closure must be at `address`.
  int holds = 0;
  /// One of the holds ends if it is cut down to a small closure.
  bool is_held_by_its_size = false;
  Address address = 0;
  /// It must not be written to.
  bool is_fixed = false;
  /// A stack that is running, or waiting in a native call.
  bool is_busy = false;
  /// The heap has said so, on any thread.
  bool is_dead = false;
  /// A resource that was released on request.
  bool is_released = false;
  /// An ephemeron's key and value.
  std::optional<std::pair<Field, Field>> weak{};
  std::optional<std::uint64_t> identity{};
  /// A big integer, in hexadecimal.
  std::string digits{};

  [[nodiscard]] std::atomic_ref<bool> dead() { return std::atomic_ref{is_dead}; }
  [[nodiscard]] bool is_large() const {
    return (words.size() + 1) * word_size > detail::max_small_size;
  }
};

Node node_of(Info info, std::vector<Field> words = {});
Node array_of(std::size_t length, const Field& element);
Node bytes_of(std::string_view text, Info info = info_of<Bytes>());
/// Appends the words that some bytes make, the last padded with zeros.
void append_raw(std::vector<Field>& words, std::span<const std::byte> bytes);

/// A value of the real heap, and what it stands for.
struct Both {
  Value real;
  Field model = Int{0};

  [[nodiscard]] Node* node() const {
    return std::holds_alternative<Node*>(model) ? std::get<Node*>(model) : nullptr;
  }
  /// With `real` replaced by what forcing it would give, found without forcing it. The immediate
  /// 0 on both sides, if it leads to a thunk that is under evaluation or raises.
  [[nodiscard]] Both settled() const;
  /// From now on, a settled node must not move.
  void hold() const {
    ++node()->holds;
    node()->address = real.address();
  }
  /// Requires a settled node, and a word of it that is not raw.
  [[nodiscard]] Both child(std::size_t word) const { return {slot(word), node()->words[word]}; }
  [[nodiscard]] const Value& slot(std::size_t word) const {
    return *pointer_to<Value>(real.address() + (1 + word) * word_size);
  }
};

class Graph {
 public:
  Node& add(Node node) { return nodes_.emplace_back(std::move(node)); }
  /// For a frame to point to.
  const Field& add(Field field) { return fields_.emplace_back(field); }

 private:
  std::deque<Node> nodes_;
  std::deque<Field> fields_;
};

/// Empty if what the roots reach has the same shape, payload and sharing on both sides, and
/// none of it has been found dead.
std::string first_difference(std::span<const Both> roots);

}  // namespace thunkery::test

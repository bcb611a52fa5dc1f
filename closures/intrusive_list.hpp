// A last-in, first-out list through a link in its nodes, so that keeping it cannot fail.
#pragma once

#include <utility>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

template <class Node, Node* Node::*Link = &Node::next>
class IntrusiveList {
 public:
  [[nodiscard]] bool empty() const { return first_ == nullptr; }

  /// Null if the list is empty.
  [[nodiscard]] Node* front() const { return first_; }
  void push(Node& node) { node.*Link = std::exchange(first_, &node); }
  /// Null if the list is empty.
  Node* pop() { return empty() ? nullptr : std::exchange(first_, first_->*Link); }

  /// Empties the list, calling `visit(Node&)` on each node. That may push nodes on it again.
  template <class Visit>
  void drain(Visit&& visit) {
    IntrusiveList taken = std::exchange(*this, {});
    while (Node* node = taken.pop()) visit(*node);
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (Node* node = first_; node != nullptr; node = node->*Link) visit(*node);
  }

 private:
  Node* first_ = nullptr;
};

}  // namespace thunkery::inline THUNKERY_VARIANT

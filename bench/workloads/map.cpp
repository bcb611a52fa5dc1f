// A persistent red-black tree with random keys.
#include "workloads/common.hpp"

namespace workloads {
namespace {

struct Red : Constructor<0, 2> {
  Value left;
  Int key;
  Value right;
};
struct Black : Constructor<1, 2> {
  Value left;
  Int key;
  Value right;
};

bool is_red(Value tree) { return tree.matches<Red>(); }

Value rotated(Mutator& mutator, Value a, Int x, Value b, Int y, Value c, Int z, Value d) {
  auto room = thunkery::reserve<Black, Black, Red>(keeping(mutator, a, b, c, d));
  const Value left = room.make<Black>(a, x, b);
  const Value right = room.make<Black>(c, z, d);
  return room.make<Red>(left, y, right);
}

Value balance_left(Mutator& mutator, Value left, Int key, Value right) {
  if (is_red(left)) {
    const auto [l, k, r] = *left.as<Red>();
    if (is_red(l)) {
      const auto [a, x, b] = *l.as<Red>();
      return rotated(mutator, a, x, b, k, r, key, right);
    }
    if (is_red(r)) {
      const auto [b, y, c] = *r.as<Red>();
      return rotated(mutator, l, k, b, y, c, key, right);
    }
  }
  return make<Black>(mutator, left, key, right);
}

Value balance_right(Mutator& mutator, Value left, Int key, Value right) {
  if (is_red(right)) {
    const auto [l, k, r] = *right.as<Red>();
    if (is_red(l)) {
      const auto [b, y, c] = *l.as<Red>();
      return rotated(mutator, left, key, b, y, c, k, r);
    }
    if (is_red(r)) {
      const auto [c, z, d] = *r.as<Red>();
      return rotated(mutator, left, key, l, k, c, z, d);
    }
  }
  return make<Black>(mutator, left, key, right);
}

Value descend(Mutator& mutator, Int x, Value tree);

template <class Colour>
Value descend_through(Mutator& mutator, Int x, Ref<Colour> node) {
  constexpr bool red = std::is_same_v<Colour, Red>;
  const Int key = node->key;
  if (x < key) {
    const Root other{mutator, node->right};
    const Value inserted = descend(mutator, x, node->left);
    return red ? make<Red>(mutator, inserted, key, other)
               : balance_left(mutator, inserted, key, other);
  }
  if (x > key) {
    const Root other{mutator, node->left};
    const Value inserted = descend(mutator, x, node->right);
    return red ? make<Red>(mutator, other, key, inserted)
               : balance_right(mutator, other, key, inserted);
  }
  return node;
}

Value descend(Mutator& mutator, Int x, Value tree) {
  if (tree.is_immediate()) return make<Red>(mutator, tree, x, tree);
  return is_red(tree) ? descend_through(mutator, x, tree.as<Red>())
                      : descend_through(mutator, x, tree.as<Black>());
}

Value insert(Mutator& mutator, Int x, Value tree) {
  const Value inserted = descend(mutator, x, tree);
  if (!is_red(inserted)) return inserted;
  const auto [left, key, right] = *inserted.as<Red>();
  return make<Black>(mutator, left, key, right);
}

Checksum fold(Checksum total, Value tree) {
  if (tree.is_immediate()) return total;
  const auto visit = [&](auto node) {
    return fold(mix(fold(total, node->left), node->key), node->right);
  };
  return is_red(tree) ? visit(tree.as<Red>()) : visit(tree.as<Black>());
}

}  // namespace

Checksum map(Mutator& mutator, Size n) {
  Value tree;
  Int seed = 1;
  for (Size i = 0; i < n; ++i) {
    seed = next_random(seed);
    tree = insert(mutator, seed, tree);
  }
  return fold(0, tree);
}

}  // namespace workloads

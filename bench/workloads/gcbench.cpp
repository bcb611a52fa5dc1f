// GCBench, after the design of Ellis, Kovac and Boehm: binary trees of several depths, built both
// from the root and from the leaves, beside a long-lived tree and a long-lived array of doubles.
#include "workloads/common.hpp"

namespace workloads {
namespace {

struct Node : Constructor<0, 1> {
  Ref<Node> left;
  Ref<Node> right;
  std::int32_t i;  // The two are only ballast, as in the original.
  std::int32_t j;
};
using Tree = Ref<Node>;

Tree make_leaf(Mutator& mutator) { return make<Node>(mutator, Tree{}, Tree{}, 0, 0); }

/// Stores younger nodes into older ones.
void populate(Mutator& mutator, int depth, Tree leaf) {
  if (depth <= 0) return;
  const Root node{mutator, leaf};
  for (const auto side : {&Node::left, &Node::right}) {
    const Tree child = make_leaf(mutator);
    store(mutator, node, side, child);
  }
  populate(mutator, depth - 1, node->left);
  populate(mutator, depth - 1, node->right);
}

Tree top_down(Mutator& mutator, int depth) {
  const Root root{mutator, make_leaf(mutator)};
  populate(mutator, depth, root);
  return root;
}

Tree bottom_up(Mutator& mutator, int depth) {
  if (depth <= 0) return make_leaf(mutator);
  const Root left{mutator, bottom_up(mutator, depth - 1)};
  const Tree right = bottom_up(mutator, depth - 1);
  return make<Node>(mutator, left, right, 0, 0);
}

std::int64_t count(Tree tree) { return tree ? 1 + count(tree->left) + count(tree->right) : 0; }

std::int64_t nodes_at(int depth) { return (std::int64_t{2} << depth) - 1; }

}  // namespace

Checksum gcbench(Mutator& mutator, Size n) {
  constexpr std::size_t array_length = 500'000;
  const int stretch_depth = n + 2;
  bottom_up(mutator, stretch_depth);

  const Root kept{mutator, top_down(mutator, n)};
  const Root array{mutator, thunkery::make_raw_array<double>(mutator, array_length)};
  for (std::size_t i = 1; i < array_length / 2; ++i) array->at(i) = 1 / static_cast<double>(i);

  Checksum total = 0;
  for (int depth = 4; depth <= n; depth += 2) {
    for (const auto build : {top_down, bottom_up}) {
      // The original reads none of these trees. Counting only the last keeps its proportions.
      for (auto i = 2 * nodes_at(stretch_depth) / nodes_at(depth); i > 1; --i)
        build(mutator, depth);
      total = mix(total, count(build(mutator, depth)));
    }
  }
  return mix(mix(total, count(kept)), static_cast<std::int64_t>(1 / array->at(1024)));
}

}  // namespace workloads

// Large short-lived structures beside a long-lived one.
#include "workloads/common.hpp"

namespace workloads {
namespace {

struct Fork : Constructor<0, 1> {
  Ref<Fork> left;
  Ref<Fork> right;
};
using Tree = Ref<Fork>;

Tree build(Mutator& mutator, int depth) {
  if (depth < 0) return {};
  const Root left{mutator, build(mutator, depth - 1)};
  const Tree right = build(mutator, depth - 1);
  return make<Fork>(mutator, left, right);
}

std::int64_t count(Tree tree) { return tree ? 1 + count(tree->left) + count(tree->right) : 0; }

}  // namespace

Checksum trees(Mutator& mutator, Size n) {
  Checksum total = count(build(mutator, n + 1));
  const Root kept{mutator, build(mutator, n)};
  for (int depth = 4; depth <= n; depth += 4) {
    for (int i = 0; i < 1 << (n - depth + 4); ++i) total = mix(total, count(build(mutator, depth)));
  }
  return mix(total, count(kept));
}

}  // namespace workloads

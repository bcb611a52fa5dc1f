// Small trees that are replaced at random, beside short-lived ones.
#include "workloads/common.hpp"

namespace workloads {
namespace {

struct KeyedFork : Constructor<0, 1> {
  Ref<KeyedFork> left;
  Int key;
  Ref<KeyedFork> right;
};
using KeyedTree = Ref<KeyedFork>;

KeyedTree build_keyed(Mutator& mutator, int depth, Int key) {
  if (depth < 0) return {};
  const Root left{mutator, build_keyed(mutator, depth - 1, key + 1)};
  const KeyedTree right = build_keyed(mutator, depth - 1, key + 2);
  return make<KeyedFork>(mutator, left, key, right);
}

std::int64_t sum_keys(KeyedTree tree) {
  return tree ? sum_keys(tree->left) + tree->key + sum_keys(tree->right) : 0;
}

}  // namespace

Checksum cache(Mutator& mutator, Size n, Stalls& stalls) {
  const Root slots{mutator, make_array(mutator, static_cast<std::size_t>(n))};
  return bench::serve(std::int64_t{8} * n, stalls, [&](std::int64_t i, std::int64_t seed) {
    const auto slot = static_cast<std::size_t>(i < n ? i : seed % n);
    const auto key = static_cast<Int>(i & 1023);
    const std::int64_t fresh = sum_keys(build_keyed(mutator, 6, key));
    const std::int64_t cached = sum_keys(slots->at(slot).as<KeyedFork>());
    const KeyedTree replacement = build_keyed(mutator, 4, key);
    store(mutator, slots, slot, replacement);
    return fresh + cached;
  });
}

}  // namespace workloads

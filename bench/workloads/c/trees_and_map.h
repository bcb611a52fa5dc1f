// The text of the two workloads. The file that includes it says how a value is held across a call.
#include "workloads/c/workloads.h"

static int64_t mix(int64_t total, int64_t x) { return (total * 31 + x) % 1000000007; }

typedef struct {
  thk_value left;
  thk_value right;
} Fork;
THK_CONSTRUCTOR(Fork, 0, left, right);

static thk_value build(thk_mutator* mutator, int depth) {
  if (depth < 0) return thk_integer(0);
  const Held left = HOLD(mutator, build(mutator, depth - 1));
  const thk_value right = build(mutator, depth - 1);
  return THK_MAKE(mutator, Fork, LET_GO(mutator, left), right);
}

static int64_t count(thk_value tree) {
  if (thk_is_immediate(tree)) return 0;
  return 1 + count(THK_AS(Fork, tree)->left) + count(THK_AS(Fork, tree)->right);
}

int64_t WORKLOAD(trees)(thk_mutator* mutator, int32_t n) {
  thk_set_error_handler(thk_exit_on_error, NULL);
  int64_t total = count(build(mutator, n + 1));
  const Held kept = HOLD(mutator, build(mutator, n));
  for (int depth = 4; depth <= n; depth += 4) {
    for (int i = 0; i < 1 << (n - depth + 4); ++i) total = mix(total, count(build(mutator, depth)));
  }
  return mix(total, count(LET_GO(mutator, kept)));
}

typedef struct {
  thk_value left;
  thk_int key;
  thk_value right;
} Red, Black;
THK_CONSTRUCTOR(Red, 0, left, right);
THK_CONSTRUCTOR(Black, 1, left, right);

static thk_value rotated(thk_mutator* mutator, thk_value a, thk_int x, thk_value b, thk_int y,
                         thk_value c, thk_int z, thk_value d) {
  if (!RESERVE(mutator, 2 * THK_BYTES(Black) + THK_BYTES(Red), a, b, c, d))
    return thk_failed_value();
  const thk_value left = THK_PUT(mutator, Black, a, x, b);
  const thk_value right = THK_PUT(mutator, Black, c, z, d);
  return THK_PUT(mutator, Red, left, y, right);
}

static thk_value balance_left(thk_mutator* mutator, thk_value left, thk_int key, thk_value right) {
  if (THK_MATCHES(Red, left)) {
    const Red red = *THK_AS(Red, left);
    if (THK_MATCHES(Red, red.left)) {
      const Red inner = *THK_AS(Red, red.left);
      return rotated(mutator, inner.left, inner.key, inner.right, red.key, red.right, key, right);
    }
    if (THK_MATCHES(Red, red.right)) {
      const Red inner = *THK_AS(Red, red.right);
      return rotated(mutator, red.left, red.key, inner.left, inner.key, inner.right, key, right);
    }
  }
  return THK_MAKE(mutator, Black, left, key, right);
}

static thk_value balance_right(thk_mutator* mutator, thk_value left, thk_int key, thk_value right) {
  if (THK_MATCHES(Red, right)) {
    const Red red = *THK_AS(Red, right);
    if (THK_MATCHES(Red, red.left)) {
      const Red inner = *THK_AS(Red, red.left);
      return rotated(mutator, left, key, inner.left, inner.key, inner.right, red.key, red.right);
    }
    if (THK_MATCHES(Red, red.right)) {
      const Red inner = *THK_AS(Red, red.right);
      return rotated(mutator, left, key, red.left, red.key, inner.left, inner.key, inner.right);
    }
  }
  return THK_MAKE(mutator, Black, left, key, right);
}

static thk_value descend(thk_mutator* mutator, thk_int x, thk_value tree) {
  if (thk_is_immediate(tree)) return THK_MAKE(mutator, Red, tree, x, tree);
  const bool is_red = THK_MATCHES(Red, tree);
  const Red* node = THK_AS(Red, tree);  // the two colours have the same fields
  const thk_int key = node->key;
  if (x < key) {
    const Held other = HOLD(mutator, node->right);
    const thk_value inserted = descend(mutator, x, node->left);
    const thk_value right = LET_GO(mutator, other);
    return is_red ? THK_MAKE(mutator, Red, inserted, key, right)
                  : balance_left(mutator, inserted, key, right);
  }
  if (x > key) {
    const Held other = HOLD(mutator, node->left);
    const thk_value inserted = descend(mutator, x, node->right);
    const thk_value left = LET_GO(mutator, other);
    return is_red ? THK_MAKE(mutator, Red, left, key, inserted)
                  : balance_right(mutator, left, key, inserted);
  }
  return tree;
}

static thk_value insert(thk_mutator* mutator, thk_int x, thk_value tree) {
  const thk_value inserted = descend(mutator, x, tree);
  if (!THK_MATCHES(Red, inserted)) return inserted;
  const Red root = *THK_AS(Red, inserted);
  return THK_MAKE(mutator, Black, root.left, root.key, root.right);
}

static int64_t fold(int64_t total, thk_value tree) {
  if (thk_is_immediate(tree)) return total;
  const Red* node = THK_AS(Red, tree);
  return fold(mix(fold(total, node->left), node->key), node->right);
}

int64_t WORKLOAD(map)(thk_mutator* mutator, int32_t n) {
  thk_set_error_handler(thk_exit_on_error, NULL);
  thk_value tree = thk_integer(0);
  thk_int seed = 1;
  for (int32_t i = 0; i < n; ++i) {
    seed = (thk_int)((int64_t)seed * 48271 % 2147483647);
    tree = insert(mutator, seed, tree);
  }
  return fold(0, tree);
}

// The reference workloads in C++, over a memory policy. workloads.ml defines them.
//
// Each function allocates what its namesake in workloads.ml does, and calls Memory::release on an
// object as it reads it for the last time. A collector's release does nothing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "arithmetic.hpp"

namespace peers {

using bench::mix;
using bench::next_random;
using bench::wrap;
using Int = std::int64_t;

// The policy for reading what lives until the process exits, which nobody would stop to free.
struct Keep {
  static void release(void* /*object*/) {}
};

template <class Memory, class Object, class... Fields>
Object* create(Fields... fields) {
  return Memory::template create<Object>(fields...);
}

// Returns an array of null pointers.
template <class Memory, class Object>
Object** create_array(Int length) {
  return static_cast<Object**>(
      Memory::allocate_zeroed(static_cast<std::size_t>(length) * sizeof(void*)));
}

template <class Head>
struct List {
  Head head;
  List* tail;
};
using Ints = List<Int>;

template <class Memory, class Head>
Head pop(List<Head>*& list) {
  const auto [head, tail] = *list;
  Memory::release(list);
  list = tail;
  return head;
}

template <class Memory>
Ints* range(Int lo, Int hi) {
  Ints* acc = nullptr;
  for (; hi >= lo; --hi) acc = create<Memory, Ints>(hi, acc);
  return acc;
}

template <class Memory>
Ints* rev_add(Int k, Ints* list) {
  Ints* acc = nullptr;
  while (list != nullptr) acc = create<Memory, Ints>(pop<Memory>(list) + k, acc);
  return acc;
}

template <class Memory>
Int sum(Ints* list) {
  Int acc = 0;
  while (list != nullptr) acc += pop<Memory>(list);
  return acc;
}

template <class Memory>
Int lists(Int n) {
  Int acc = 0;
  for (Int i = 1; i <= n; ++i) {
    acc = mix(acc, sum<Memory>(rev_add<Memory>(i, range<Memory>(1, 200))));
  }
  return acc;
}

struct Tree {
  Tree* left;
  Tree* right;
};

template <class Memory>
Tree* make(Int depth) {
  if (depth < 0) return nullptr;
  Tree* left = make<Memory>(depth - 1);
  Tree* right = make<Memory>(depth - 1);
  return create<Memory, Tree>(left, right);
}

template <class Memory>
Int count(Tree* tree) {
  if (tree == nullptr) return 0;
  const auto [left, right] = *tree;
  Memory::release(tree);
  const Int on_left = count<Memory>(left);
  return 1 + on_left + count<Memory>(right);
}

template <class Memory>
Int trees(Int n) {
  Int acc = count<Memory>(make<Memory>(n + 1));
  Tree* kept = make<Memory>(n);
  for (Int depth = 4, repeats = Int{1} << n; depth <= n; depth += 4, repeats /= 16) {
    for (Int i = 0; i < repeats; ++i) {
      acc = mix(acc, count<Memory>(make<Memory>(depth)));
    }
  }
  return mix(acc, count<Keep>(kept));
}

enum class Colour : std::int32_t { black, red };
using Key = std::int32_t;

struct Map {
  Map* left;
  Map* right;
  Key key;
  Colour colour;
};

inline bool is_red(const Map* map) { return map != nullptr && map->colour == Colour::red; }

template <class Memory>
Map* node(Colour colour, Map* left, Key key, Map* right) {
  return create<Memory, Map>(left, right, key, colour);
}

// Only the newest version of the map is kept, so a node dies when its fields are copied.
template <class Memory>
Map take(Map* map) {
  const Map fields = *map;
  Memory::release(map);
  return fields;
}

template <class Memory>
Map* rotated(Map* a, Key x, Map* b, Key y, Map* c, Key z, Map* d) {
  Map* left = node<Memory>(Colour::black, a, x, b);
  Map* right = node<Memory>(Colour::black, c, z, d);
  return node<Memory>(Colour::red, left, y, right);
}

template <class Memory>
Map* balance_left(Map* left, Key key, Map* right) {
  if (is_red(left) && is_red(left->left)) {
    const Map upper = take<Memory>(left);
    const Map lower = take<Memory>(upper.left);
    return rotated<Memory>(lower.left, lower.key, lower.right, upper.key, upper.right, key, right);
  }
  if (is_red(left) && is_red(left->right)) {
    const Map upper = take<Memory>(left);
    const Map lower = take<Memory>(upper.right);
    return rotated<Memory>(upper.left, upper.key, lower.left, lower.key, lower.right, key, right);
  }
  return node<Memory>(Colour::black, left, key, right);
}

template <class Memory>
Map* balance_right(Map* left, Key key, Map* right) {
  if (is_red(right) && is_red(right->left)) {
    const Map upper = take<Memory>(right);
    const Map lower = take<Memory>(upper.left);
    return rotated<Memory>(left, key, lower.left, lower.key, lower.right, upper.key, upper.right);
  }
  if (is_red(right) && is_red(right->right)) {
    const Map upper = take<Memory>(right);
    const Map lower = take<Memory>(upper.right);
    return rotated<Memory>(left, key, upper.left, upper.key, lower.left, lower.key, lower.right);
  }
  return node<Memory>(Colour::black, left, key, right);
}

template <class Memory>
Map* ins(Key x, Map* map) {
  if (map == nullptr) return node<Memory>(Colour::red, nullptr, x, nullptr);
  if (x == map->key) return map;
  const auto [left, right, key, colour] = take<Memory>(map);
  if (colour == Colour::red) {
    return x < key ? node<Memory>(colour, ins<Memory>(x, left), key, right)
                   : node<Memory>(colour, left, key, ins<Memory>(x, right));
  }
  return x < key ? balance_left<Memory>(ins<Memory>(x, left), key, right)
                 : balance_right<Memory>(left, key, ins<Memory>(x, right));
}

template <class Memory>
Map* insert(Key x, Map* map) {
  Map* root = ins<Memory>(x, map);
  if (!is_red(root)) return root;
  const Map old = take<Memory>(root);
  return node<Memory>(Colour::black, old.left, old.key, old.right);
}

inline Int fold(Int acc, const Map* map) {
  return map == nullptr ? acc : fold(mix(fold(acc, map->left), map->key), map->right);
}

template <class Memory>
Int map(Int n) {
  Map* root = nullptr;
  for (Int i = 0, seed = 1; i < n; ++i) {
    seed = next_random(seed);
    root = insert<Memory>(static_cast<Key>(seed), root);
  }
  return fold(0, root);
}

template <class Memory>
Int table(Int n) {
  constexpr Int length = 1000000;
  Ints** slots = create_array<Memory, Ints>(length);
  for (Int i = 1, seed = 1; i <= n; ++i) {
    seed = next_random(seed);
    Ints*& slot = slots[seed % length];
    if constexpr (Memory::is_manual) {
      while (slot != nullptr) pop<Memory>(slot);
    }
    slot = range<Memory>(i, i + 3);
  }
  Int acc = 0;
  for (Int i = 0; i < length; ++i) acc = mix(acc, sum<Keep>(slots[i]));
  return acc;
}

template <class Memory>
Int queue(Int n) {
  using Items = List<Ints*>;
  Items* front = nullptr;
  Items* back = nullptr;
  Int acc = 0;
  for (Int i = 1; i <= n; ++i) {
    back = create<Memory, Items>(range<Memory>(i, i + 3), back);
    if (i <= 500000) continue;
    if (front == nullptr) {
      while (back != nullptr) front = create<Memory, Items>(pop<Memory>(back), front);
    }
    acc = mix(acc, sum<Memory>(pop<Memory>(front)));
  }
  return acc;
}

// Not inlined into itself, so that the stack holds one frame per element.
template <class Memory>
[[gnu::noinline]] Ints* add(Int k, Ints* list) {
  if (list == nullptr) return nullptr;
  const Int head = pop<Memory>(list) + k;
  return create<Memory, Ints>(head, add<Memory>(k, list));
}

template <class Memory>
Int deep(Int n) {
  Ints* list = range<Memory>(1, n);
  for (Int i = 1; i <= 20; ++i) list = add<Memory>(i, list);
  return mix(0, sum<Keep>(list));
}

}  // namespace peers

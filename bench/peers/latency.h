// The latency workloads in C++, for a conservative collector. latency.ml defines them.
#pragma once

#include <cstddef>
#include <cstring>

#include "stalls.hpp"
#include "workloads.h"

namespace peers {

// A trie's depth says whether a node is a Branch or a Message, so the nodes need no tag.
struct Trie {};
struct Branch : Trie {
  const Trie* left;
  const Trie* right;
};
struct Message : Trie {
  const unsigned char* bytes;
};

inline bool goes_left(Int depth, Int key) { return ((key >> (depth - 1)) & 1) == 0; }

template <class Memory>
const Trie* set(Int depth, Int key, const unsigned char* message, const Trie* trie) {
  if (depth == 0) return create<Memory, Message>(Trie{}, message);
  const auto* branch = static_cast<const Branch*>(trie);
  const Trie* left = branch == nullptr ? nullptr : branch->left;
  const Trie* right = branch == nullptr ? nullptr : branch->right;
  return goes_left(depth, key)
             ? create<Memory, Branch>(Trie{}, set<Memory>(depth - 1, key, message, left), right)
             : create<Memory, Branch>(Trie{}, left, set<Memory>(depth - 1, key, message, right));
}

inline Int get(Int depth, Int key, const Trie* trie) {
  for (; trie != nullptr && depth > 0; --depth) {
    const auto* branch = static_cast<const Branch*>(trie);
    trie = goes_left(depth, key) ? branch->left : branch->right;
  }
  return trie == nullptr ? 0 : static_cast<const Message*>(trie)->bytes[0];
}

template <class Memory>
Int window(Int depth, bench::Stalls& stalls) {
  constexpr std::size_t message_bytes = 1024;
  const Trie* trie = nullptr;
  return bench::serve(Int{8} << depth, stalls, [&](Int i, Int /*seed*/) {
    const Int oldest = get(depth, i, trie);
    auto* message = static_cast<unsigned char*>(Memory::allocate_pointer_free(message_bytes));
    std::memset(message, static_cast<int>(i % 251), message_bytes);
    trie = set<Memory>(depth, i, message, trie);
    return oldest;
  });
}

struct Fork {
  const Fork* left;
  Int key;
  const Fork* right;
};

template <class Memory>
const Fork* make_keyed(Int depth, Int key) {
  if (depth < 0) return nullptr;
  const Fork* left = make_keyed<Memory>(depth - 1, key + 1);
  const Fork* right = make_keyed<Memory>(depth - 1, key + 2);
  return create<Memory, Fork>(left, key, right);
}

inline Int sum_keys(const Fork* tree) {
  return tree == nullptr ? 0 : sum_keys(tree->left) + tree->key + sum_keys(tree->right);
}

template <class Memory>
Int cache(Int n, bench::Stalls& stalls) {
  const Fork** slots = create_array<Memory, const Fork>(n);
  return bench::serve(8 * n, stalls, [&](Int i, Int seed) {
    const Fork*& slot = slots[i < n ? i : seed % n];
    const Int fresh = sum_keys(make_keyed<Memory>(6, i & 1023));
    const Int cached = sum_keys(slot);
    slot = make_keyed<Memory>(4, i & 1023);
    return fresh + cached;
  });
}

}  // namespace peers

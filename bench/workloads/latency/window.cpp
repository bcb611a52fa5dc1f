// The latest messages of 1 KiB, in a persistent trie.
#include <algorithm>

#include "workloads/common.hpp"

namespace workloads {
namespace {

using thunkery::Bytes;

constexpr std::size_t message_bytes = 1024;

struct Branch : Constructor<0, 2> {
  Value left;
  Value right;
};
struct Message : Constructor<1, 2> {
  Ref<Bytes> bytes;
};

bool goes_left(int depth, std::int64_t key) { return ((key >> (depth - 1)) & 1) == 0; }

Value set(Mutator& mutator, int depth, std::int64_t key, Ref<Bytes> message, Value trie) {
  if (depth == 0) return make<Message>(mutator, message);
  const bool is_branch = trie.matches<Branch>();
  const Value left = is_branch ? trie.as<Branch>()->left : Value{};
  const Value right = is_branch ? trie.as<Branch>()->right : Value{};
  if (goes_left(depth, key)) {
    const Root other{mutator, right};
    const Value updated = set(mutator, depth - 1, key, message, left);
    return make<Branch>(mutator, updated, other);
  }
  const Root other{mutator, left};
  const Value updated = set(mutator, depth - 1, key, message, right);
  return make<Branch>(mutator, other, updated);
}

std::int64_t get(int depth, std::int64_t key, Value trie) {
  for (; trie.matches<Branch>(); --depth) {
    trie = goes_left(depth, key) ? trie.as<Branch>()->left : trie.as<Branch>()->right;
  }
  return trie.is_immediate() ? 0 : static_cast<unsigned char>(trie.as<Message>()->bytes->at(0));
}

}  // namespace

Checksum window(Mutator& mutator, Size depth, Stalls& stalls) {
  Value trie;
  return bench::serve(std::int64_t{8} << depth, stalls, [&](std::int64_t i, std::int64_t) {
    const std::int64_t oldest = get(depth, i, trie);
    const Ref<Bytes> message =
        thunkery::make_raw_array<char>(keeping(mutator, trie), message_bytes);
    std::fill_n(message->elements().data(), message_bytes, static_cast<char>(i % 251));
    trie = set(mutator, depth, i, message, trie);
    return oldest;
  });
}

}  // namespace workloads

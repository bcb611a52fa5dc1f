#include "verify/ends.hpp"

#include <algorithm>
#include <span>

#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

bool is_filler(Address word) {
  return *pointer_to<Word>(word) == info_of<detail::Filler>().header();
}

/// With `verify`, fresh memory has a pattern, so a write past the last closure in it shows.
void check_unused_ends(const gc::HeapCore& heap, const ClosureIndex& index, Findings& findings) {
  // Looks at the words from `end`, where the last closure ends, up to `limit`.
  const auto check = [&](const gc::Block& block, Address end, Address limit) {
    const std::span unused{pointer_to<Value>(end), (limit - end) / word_size};
    const auto written = std::find_if(unused.begin(), unused.end(),
                                      [](Value word) { return word.bits() != unwritten; });
    if (written == unused.end()) return;
    if (const Closure* last = index.closure_around(block, end - 1)) {
      findings.bad_slot(Invariant::write_past_end, {.closure = last, .root = {}}, *written,
                        "is past the closure's end, in memory that has not been allocated");
    }
  };
  for (const gc::Block& block : heap.generations.nursery) {
    if (block.use != gc::BlockUse::large)
      check(block, block.address_of_word(block.occupied_words), block.end());
  }
  heap.generations.for_each_block([&](const gc::Block& block) {
    const Address end = block.start + block.large_bytes;
    // A closure that has been cut to fit has a filler after it.
    if (block.use == gc::BlockUse::large && end != block.end() && !is_filler(end))
      check(block, end, end + word_size);
  });
}

/// A closure that was shrunk has a filler after it, which the walk reaches only in a first block.
void check_shrunk_ends(const gc::HeapCore& heap, const ClosureIndex& index, Findings& findings) {
  heap.generations.for_each_block([&](const gc::Block& block) {
    if (block.use != gc::BlockUse::large) return;
    const Closure* closure = index.closure_around(block, block.start + gc::block_size - 1);
    if (closure == nullptr) return;
    const Address end = address_of(closure) + closure->size_in_words() * word_size;
    if (end < block.start + block.large_bytes && !is_filler(end)) {
      findings.bad_slot(Invariant::write_past_end, {.closure = closure, .root = {}},
                        *pointer_to<Value>(end), "is past the end that the closure was shrunk to");
    }
  });
}

}  // namespace

void check_ends(const gc::HeapCore& heap, const ClosureIndex& index, Findings& findings) {
  if (heap.options.verify) check_unused_ends(heap, index, findings);
  check_shrunk_ends(heap, index, findings);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

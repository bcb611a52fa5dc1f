#include "verify/ends.hpp"

#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

/// With `verify`, fresh memory has a pattern, so a write past the last closure in it shows.
void check_unused_ends(const gc::HeapCore& heap, const ClosureIndex& index, Findings& findings) {
  const auto check = [&](const gc::Block& block, Address end) {
    if (end == block.end() || *pointer_to<Word>(end) == unwritten) return;
    if (const Closure* last = index.closure_around(block, end - 1)) {
      findings.bad_slot(Invariant::write_past_end, {.closure = last, .root = {}},
                        *pointer_to<Value>(end),
                        "is past the closure's end, in memory that has not been allocated");
    }
  };
  for (const gc::Block& block : heap.generations.nursery) {
    if (block.use != gc::BlockUse::large) check(block, block.address_of_word(block.occupied_words));
  }
  heap.generations.for_each_block([&](const gc::Block& block) {
    if (block.use == gc::BlockUse::large) check(block, block.start + block.large_bytes);
  });
}

/// A closure that was shrunk has a filler after it, which the walk reaches only in a first block.
void check_shrunk_ends(const gc::HeapCore& heap, const ClosureIndex& index, Findings& findings) {
  heap.generations.for_each_block([&](const gc::Block& block) {
    if (block.use != gc::BlockUse::large) return;
    const Closure* closure = index.closure_around(block, block.start + gc::block_size - 1);
    if (closure == nullptr) return;
    const Address end = address_of(closure) + closure->size_in_words() * word_size;
    if (end < block.start + block.large_bytes &&
        *pointer_to<Word>(end) != info_of<detail::Filler>().header()) {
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

#include "verify/closure_index.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "gc/memory/chunk_map.hpp"
#include "thunkery/detail/claim.hpp"
#include "verify/headers.hpp"
#include "verify/readable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

ClosureIndex::ClosureIndex(const gc::HeapCore& heap, Findings& findings) : heap_{heap} {
  std::uint32_t count = 0;
  heap.generations.for_each_block([&](const gc::Block& block) { block.observer_index = count++; });
  starts_.resize(count * gc::BlockBitmap::cell_count);

  heap.generations.for_each_block([&](const gc::Block& block) {
    for (const gc::WordRun run : block.occupied().set_runs()) {
      walk(block, run, findings);
    }
  });
  std::sort(unreadable_.begin(), unreadable_.end());
}

void ClosureIndex::walk(const gc::Block& block, gc::WordRun run, Findings& findings) {
  const gc::BlockBitmap starts = starts_of(block);
  const bool reaches_tail = block.use == gc::BlockUse::large && run.end == gc::words_per_block;
  const std::size_t end = reaches_tail ? block.bytes() / word_size : run.end;
  const Closure* previous = nullptr;

  for (std::size_t word = run.begin; word < run.end;) {
    const Closure& closure = *pointer_to<const Closure>(block.address_of_word(word));
    const bool has_table = check_header(closure, false, previous, findings);
    const std::size_t size = has_table ? size_within(closure, end - word) : 0;
    if (size == 0) {
      if (has_table) {
        findings.bad_header(Invariant::closure_overrun, closure, previous,
                            absl::StrFormat("starts %s, which does not fit the %d words allocated",
                                            describe(closure), end - word));
      }
      unreadable_.emplace_back(address_of(&closure), block.address_of_word(end));
      return;
    }
    if (!is_aligned(closure)) {
      findings.bad_header(Invariant::misaligned_closure, closure, previous,
                          "starts a closure whose doubles are not aligned to 8 bytes");
      // Reading its fields would fault on some targets.
      unreadable_.emplace_back(address_of(&closure), block.address_of_word(word + size));
      word += size;
      continue;
    }
    const bool is_filler = closure.info()->kind == Kind::filler;
    // Closures of one table mostly come in runs, which need only their headers compared.
    const bool repeats = !is_filler && !closure.info()->has_length() &&
                         !detail::needs_padding(closure.info()->alignment);
    const Word header = closure.info().header();
    do {
      if (!is_filler) starts.set(word);
      word += size;
    } while (repeats && word + size <= run.end &&
             *pointer_to<Word>(block.address_of_word(word)) == header);
    if (!is_filler) previous = pointer_to<const Closure>(block.address_of_word(word - size));
  }
}

const Closure* ClosureIndex::closure_at(Value value) const {
  const gc::Block* block = value.is_pointer() ? gc::find_block(value.address()) : nullptr;
  const bool is_sound = block != nullptr && block->chunk->heap == &heap_ &&
                        block->holds_closures() && is_start(*block, value.address());
  return is_sound ? value.closure() : nullptr;
}

bool ClosureIndex::is_unreadable(Address address) const {
  const auto after =
      std::upper_bound(unreadable_.begin(), unreadable_.end(), std::pair{address, UINTPTR_MAX});
  return after != unreadable_.begin() && address < std::prev(after)->second;
}

const Closure* ClosureIndex::closure_around(const gc::Block& block, Address address) const {
  const Closure* around = nullptr;
  for_each_closure(block, [&](const Closure& closure) {
    if (address - address_of(&closure) < closure.size_in_words() * word_size) around = &closure;
  });
  return around;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

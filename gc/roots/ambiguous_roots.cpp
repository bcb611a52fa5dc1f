#include "gc/roots/ambiguous_roots.hpp"

#include <algorithm>
#include <array>

#include "closures/registry.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/spaces/large_closures.hpp"
#include "gc/threads/native_stack.hpp"
#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// Its capacity counts against `max-heap`, so a major collection gives back what is mostly unused.
template <class T>
void reset_table(SideVector<T>& table, Extent extent) {
  if (traces_old(extent) && table.size() <= table.capacity() / 8) table = SideVector<T>{};
  table.clear();
}

}  // namespace

void AmbiguousRoots::begin(Extent extent, bool wants_statics) {
  wants_statics_ = wants_statics;
  wanted_ = traces_old(extent) ? BlockState::young | BlockState::old : BlockState::young;
  reset_table(candidates_, extent);
  reset_table(closures_, extent);
  reset_table(statics_, extent);
  scanned_bytes_ = 0;
}

void AmbiguousRoots::scan(AddressRange range) {
  // The first mutator may be collecting because the system refused it the first chunk.
  if (pool_.chunks().empty()) return;
  scanned_bytes_ += range.bytes();
  const Address lowest = pool_.chunks().front()->start;
  const Address highest = pool_.chunks().back()->start + chunk_size;
  std::array<Word, 256> buffer;
  // With compact words, one half of a native pointer into the heap is all of its address.
  for (Address at = (range.begin + word_size - 1) / word_size * word_size;
       at + word_size <= range.end;) {
    const std::span words{buffer.data(), std::min(buffer.size(), (range.end - at) / word_size)};
    read_foreign_words(at, words);
    at += words.size_bytes();
    for (const Address word : words) {
      const Address untagged = word - word % word_size;
      if (wants_statics_ && registered_statics().contains(untagged))
        statics_.push_back(Value::pointer(pointer_to<Closure>(untagged), Tag::unknown));
      if (word < lowest || word > highest) continue;
      consider(word);
      // Optimised code may keep only the address of the end of what it is looping over.
      if (word % word_size == 0) consider(word - 1);
    }
  }
}

void AmbiguousRoots::consider(Address address) {
  // Not through the chunk map, where another heap may be freeing what this would read.
  const auto chunks = pool_.chunks();
  const auto chunk = std::partition_point(chunks.begin(), chunks.end(), [&](const Chunk* each) {
    return each->start + chunk_size <= address;
  });
  if (chunk == chunks.end() || (*chunk)->start > address || !has(state_of(address), wanted_))
    return;
  const Block& block = first_block_of(address);
  if (!block.holds_closures()) return;
  if (block.use != BlockUse::large) return candidates_.push_back(address);
  // Only the first block of a large closure is in the bitmap. It may have been shrunk, to as little
  // as its header.
  const Closure& closure = large_closure_in(block);
  if (address - address_of(&closure) < closure.size_in_words() * word_size)
    candidates_.push_back(address_of(&closure));
}

void AmbiguousRoots::find_closures() {
  std::sort(candidates_.begin(), candidates_.end());
  for (auto next = candidates_.cbegin(); next != candidates_.cend();)
    next = find_in(block_of(*next), next);
}

AmbiguousRoots::Candidate AmbiguousRoots::find_in(const Block& block, Candidate next) {
  const auto pass = [&](Address end) {
    while (next != candidates_.end() && *next < end) ++next;
  };
  const auto has_one_before = [&](Address end) { return next != candidates_.end() && *next < end; };
  for (const WordRun run : block.occupied().set_runs()) {
    if (!has_one_before(block.end())) break;
    Address at = block.address_of_word(run.begin);
    for (pass(at); has_one_before(block.address_of_word(run.end)); pass(at)) {
      const Closure& closure = *pointer_to<Closure>(at);
      at += closure.size_in_words() * word_size;
      if (*next < at && closure.info()->kind != Kind::filler)
        closures_.push_back(Value::pointer(&closure, Tag::last));
    }
  }
  pass(block.end());
  return next;
}

void AmbiguousRoots::pin() noexcept {
  for (const Value closure : closures_) ++block_of(closure.bits()).pins;
}

void AmbiguousRoots::unpin() noexcept {
  for (const Value closure : closures_) --block_of(closure.bits()).pins;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

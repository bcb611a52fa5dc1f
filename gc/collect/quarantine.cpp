#include "gc/collect/quarantine.hpp"

#include <absl/cleanup/cleanup.h>
#include <sys/mman.h>

#include <algorithm>

#include "closures/registry.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/system/annotations.hpp"
#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// It is even, so it is not a forwarding header, and it is no address.
constexpr auto poison = static_cast<Word>(0xDEAD'DEAD'0000'DEA0);

/// False if the process has too many mappings for it.
bool set_access(const Block& block, int access) {
  return mprotect(pointer_to<void>(block.start), block.bytes(), access) == 0;
}

/// Calls `visit(Closure&)`, which leaves a true header, on each closure that the block had. Dead
/// ones have not been looked at by anything, so the walk of a run ends at a header that is bad.
void for_each_former_closure(const Block& block, auto visit) {
  for (const WordRun run : block.occupied().set_runs()) {
    for (std::size_t word = run.begin; word < run.end;) {
      Closure& closure = *pointer_to<Closure>(block.address_of_word(word));
      const Closure* whole = closure.is_forwarded() ? closure.forwarded() : &closure;
      const Block* home = find_block(address_of(whole));
      const bool is_readable = whole == &closure || (home != nullptr && home->holds_closures() &&
                                                     address_of(whole) % word_size == 0);
      if (!is_readable || !registered_tables().contains(whole->info().header())) break;
      visit(closure);
      word += std::min(closure.size_in_words() - 1, words_per_block) + 1;
    }
  }
}

}  // namespace

Quarantine::Quarantine(BlockPool& pool, const Options& options)
    : pool_{pool},
      protects_{options.protect},
      keeps_latest_whole_{options.protect && options.max_heap == 0},
      capacity_{capacity(options)} {}

std::size_t Quarantine::capacity(const Options& options) {
  if (!options.protect) return options.stress != 0 ? 16 * block_size : 0;
  constexpr std::size_t most = std::size_t{64} << 20U;
  return options.max_heap != 0 ? std::min(most, options.max_heap / 4) : most;
}

std::size_t Quarantine::stable_pointers_held(const Options& options) {
  return options.protect ? capacity(options) / 8 / word_size : 0;
}

void Quarantine::count_isolated(const BlockList& survivors) {
  if (!protects_) return;
  isolated_ = 0;
  for (const Block& block : survivors) {
    if (block.use == BlockUse::large && block.large_bytes <= max_small_size) ++isolated_;
  }
}

void Quarantine::vacate(Block& block, std::uint64_t collection) {
  if (capacity_ == 0) return pool_.release(block);
  if (protects_) {
    // Marking cleared the bitmap. Of those blocks, only a large closure's is easily read again.
    if (block.use == BlockUse::large) block.occupy(block.start, block.start + block.large_bytes);
    for_each_former_closure(block, [&](Closure& closure) {
      if (!closure.is_forwarded()) return;
      Closure::create(address_of(&closure), closure.forwarded()->info());
      block.remembered().set(word_in_block(address_of(&closure)));
    });
  }
  mark_in_use(block.start, block.bytes());
  if (protects_) {
    set_access(block, PROT_NONE);
  } else {
    std::fill_n(pointer_to<Word>(block.start), block.bytes() / word_size, poison);
  }
  block.set_state(BlockState::no_closures);
  block.use = BlockUse::held_back;
  block.vacated_in = collection;
  held_.push_back(block);
  while (held_.bytes() > capacity_ &&
         (*held_.begin()).vacated_in + (keeps_latest_whole_ ? 1 : 0) <= collection &&
         held_.size() > 1) {
    if (!release_oldest()) break;
  }
}

void Quarantine::release_all() {
  while (!held_.empty() && release_oldest()) continue;
}

bool Quarantine::release_oldest() {
  if (protects_ && !set_access(*held_.begin(), PROT_READ | PROT_WRITE)) return false;
  Block& block = *held_.pop_front();
  block.remembered().clear();
  pool_.release(block);
  return true;
}

std::optional<Quarantine::Ghost> Quarantine::ghost_at(Address address) const {
  const Block& block = first_block_of(address);
  if (!protects_ || block.use != BlockUse::held_back) return std::nullopt;
  Ghost ghost{.closure = 0, .info = Info{0}, .collection = block.vacated_in, .was_moved = false};
  // Several threads can fault at once.
  const std::scoped_lock lock{reading_};
  if (!set_access(block, PROT_READ)) return ghost;
  const absl::Cleanup protect_again = [&] { set_access(block, PROT_NONE); };
  for_each_former_closure(block, [&](const Closure& closure) {
    if (address - address_of(&closure) >= closure.size_in_words() * word_size) return;
    ghost.closure = address_of(&closure);
    ghost.info = closure.info();
    ghost.was_moved = block.remembered().test(word_in_block(ghost.closure));
  });
  return ghost;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

#include "verify/accounting.hpp"

#include <absl/strings/str_format.h>

#include <bit>

#include "gc/memory/chunk_map.hpp"
#include "verify/stacks.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {
namespace {

using gc::Block;
using gc::BlockState;
using gc::BlockUse;

class Audit {
 public:
  Audit(const gc::HeapCore& heap, Findings& findings) : heap_{heap}, findings_{findings} {}

  void run() {
    check_generation(heap_.generations.nursery, BlockState::young);
    check_generation(heap_.generations.aged, BlockState::young);
    check_generation(heap_.generations.old, BlockState::old);
    for (const Block& block : heap_.handles.blocks()) {
      check_listed(block, block.use == BlockUse::handles, BlockState::old);
    }
    for (const Block& block : heap_.collector.quarantine().blocks()) {
      check_listed(block, block.use == BlockUse::held_back, BlockState::no_closures);
    }
    for (const gc::CellPool* cells : {&heap_.identities.cells(), &heap_.resources.cells()}) {
      for (const Block& block : cells->blocks()) {
        check_listed(block, block.use == BlockUse::records, BlockState::no_closures);
      }
    }
    check_stacks();
    check_free_handles();
    check_chunks();
    expect_total("the lists of blocks", listed_bytes_, heap_.pool.used_bytes());
  }

 private:
  void check_generation(const gc::BlockList& generation, BlockState state) {
    for (const Block& block : generation) {
      check_listed(block, block.holds_closures(), state);
      expect(block, block.occupied().count() == block.occupied_words,
             "its bitmap disagrees with its word count");
      expect(block, state == BlockState::old || block.cards == 0, "it is young, yet remembered");
    }
  }

  /// Each free slot holds the next one's address, so a write to one breaks the chain.
  void check_free_handles() {
    const gc::CellPool& cells = heap_.handles.cells();
    std::size_t left = cells.blocks().size() * gc::words_per_block - cells.in_use();
    for (Address slot = cells.first_free(); left > 0; --left) {
      const Value& link = *pointer_to<Value>(slot);
      const Block* block = gc::find_block(link.address());
      const bool leads_on =
          block != nullptr && block->use == BlockUse::handles && block->chunk->heap == &heap_;
      if (link.is_pointer() || (left == 1 ? link.address() != 0 : !leads_on)) {
        return findings_.bad_slot(Invariant::freed_handle, {.root = "the free handles"}, link,
                                  "has been written to a slot that no handle owns");
      }
      slot = link.address();
    }
  }

  void check_stacks() {
    const auto check = [&](const Block& block) {
      check_listed(block, block.use == BlockUse::stack, BlockState::stacks);
    };
    std::size_t cells = 0;
    const auto count = [&](const void* memory, gc::SizeClass size) {
      if (size == gc::SizeClass::whole_block) return check(gc::block_of(address_of(memory)));
      ++cells;
    };
    for_each_stack(heap_, [&](const gc::StackCore& stack) {
      count(&stack, stack.size());
      for (const auto* segment = stack.top().segment; segment != nullptr;
           segment = segment->below) {
        if (!stack.shares_memory_with(*segment)) count(segment, segment->size);
      }
    });
    std::size_t cells_on_record = 0;
    for (const gc::CellPool& pool : heap_.stacks.cell_pools()) {
      cells_on_record += pool.in_use();
      for (const Block& block : pool.blocks()) check(block);
    }
    for (const Block& block : heap_.stacks.retired()) check(block);
    if (heap_.stacks.spare() != nullptr) check(*heap_.stacks.spare());
    expect_total("the small stack segments", cells, cells_on_record, "segments");
  }

  void check_listed(const Block& block, bool use_fits, BlockState state) {
    listed_bytes_ += block.bytes();
    expect(block, use_fits, "its use does not fit the list that it is on");
    for (Address address = block.start; address < block.end(); address += gc::block_size) {
      expect(block, gc::state_of(address) == state,
             "its state does not fit the list that it is on");
    }
  }

  void check_chunks() {
    std::size_t used_blocks = 0;
    std::size_t carded_bytes = 0;
    for (const gc::Chunk* chunk : heap_.pool.chunks()) {
      used_blocks += static_cast<std::size_t>(std::popcount(~chunk->free_blocks));
      for (std::size_t i = 0; i < gc::blocks_per_chunk; ++i) {
        const Block& block = chunk->blocks[i];
        const bool free = (chunk->free_blocks >> i & 1U) != 0;
        expect(block, free == (block.use == BlockUse::free),
               "its use disagrees with the free mask");
        expect(block, !free || (block.state() == BlockState::no_closures && block.pins == 0),
               "it is free, yet has a generation or a pin");
        carded_bytes += block.cards != 0 ? block.bytes() : 0;
      }
    }
    expect_total("the free masks", used_blocks * gc::block_size, heap_.pool.used_bytes());
    expect_total("the blocks with dirty cards", carded_bytes,
                 heap_.generations.remembered.blocks().bytes());
  }

  void expect(const Block& block, bool holds, const char* problem) {
    if (!holds) findings_.bad_accounting(absl::StrFormat("the block at %#x", block.start), problem);
  }

  void expect_total(const char* place, std::size_t found, std::size_t recorded,
                    const char* unit = "bytes") {
    if (found == recorded) return;
    findings_.bad_accounting(
        place, absl::StrFormat("they come to %d %s, but %d are on record", found, unit, recorded));
  }

  const gc::HeapCore& heap_;
  Findings& findings_;
  std::size_t listed_bytes_ = 0;
};

}  // namespace

void check_accounting(const gc::HeapCore& heap, Findings& findings) { Audit{heap, findings}.run(); }

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

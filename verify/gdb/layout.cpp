#include "verify/gdb/layout.hpp"

#include <algorithm>

#include "closures/abi.hpp"
#include "gc/memory/chunk_map.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

constexpr std::array internal_fields{
    THUNKERY_OFFSET("chunk", gc::Chunk, start),
    THUNKERY_OFFSET("chunk", gc::Chunk, heap),
    THUNKERY_OFFSET("chunk", gc::Chunk, blocks),
    AbiField{"descriptor_size", sizeof(gc::Block)},
    THUNKERY_OFFSET("block", gc::Block, use),
    THUNKERY_OFFSET("block", gc::Block, span),
    THUNKERY_OFFSET("block", gc::Block, pins),
    THUNKERY_OFFSET("block", gc::Block, cards),
    THUNKERY_OFFSET("block", gc::Block, occupied_words),
    THUNKERY_OFFSET("block", gc::Block, vacated_in),
    THUNKERY_NAMED("use", gc::BlockUse, free),
    THUNKERY_NAMED("use", gc::BlockUse, small),
    THUNKERY_NAMED("use", gc::BlockUse, pinned),
    THUNKERY_NAMED("use", gc::BlockUse, large),
    THUNKERY_NAMED("use", gc::BlockUse, large_tail),
    THUNKERY_NAMED("use", gc::BlockUse, stack),
    THUNKERY_NAMED("use", gc::BlockUse, handles),
    THUNKERY_NAMED("use", gc::BlockUse, records),
    THUNKERY_NAMED("use", gc::BlockUse, held_back),
    THUNKERY_NAMED("state", gc::BlockState, young),
    THUNKERY_NAMED("state", gc::BlockState, old),
    THUNKERY_NAMED("state", gc::BlockState, evacuate),
    THUNKERY_NAMED("state", gc::BlockState, mark),
};

}  // namespace

struct EntryForGdb {
  std::array<char, 32> name;
  std::uint64_t value;
};

/// It ends with an empty name.
using LayoutForGdb = std::array<EntryForGdb, abi_fields.size() + internal_fields.size() + 1>;
extern const LayoutForGdb thunkery_layout THK_LINK(thunkery_layout);

constinit const LayoutForGdb thunkery_layout = [] {
  LayoutForGdb entries{};
  auto* next = entries.begin();
  const auto add = [&](const AbiField& field) {
    std::copy(field.name.begin(), field.name.end(), next->name.begin());
    (next++)->value = field.value;
  };
  std::for_each(abi_fields.begin(), abi_fields.end(), add);
  std::for_each(internal_fields.begin(), internal_fields.end(), add);
  return entries;
}();

void verifier::keep_layout_for_gdb() { asm("" : : "r"(&thunkery_layout)); }

}  // namespace thunkery::inline THUNKERY_VARIANT

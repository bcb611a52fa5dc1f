#include "verify/gdb/layout.hpp"
#include <cstddef>
#include <cstdint>
#include "gc/memory/chunk_map.hpp"
#include "thunkery/info_table.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

struct Entry {
  char name[24];  // NOLINT(modernize-avoid-c-arrays): read by a debugger
  std::uint64_t value;
};

#define THUNKERY_OFFSET(prefix, Type, field) \
  Entry { prefix "." #field, offsetof(Type, field) }
#define THUNKERY_SYMBOL(variant) THUNKERY_SYMBOL_OF(variant)
#define THUNKERY_SYMBOL_OF(variant) "thunkery_layout_" #variant

}  // namespace

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
extern const Entry layout_for_gdb[] asm(THUNKERY_SYMBOL(THUNKERY_VARIANT));
extern const std::array<const void*, 2> map_for_gdb asm(THUNKERY_SYMBOL(THUNKERY_VARIANT) "_map");

const std::array<const void*, 2> map_for_gdb{&detail::default_leaf, &detail::leaf_distances};

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
const Entry layout_for_gdb[] = {
    {"word_size", word_size},
    {"tag_shift", tag_shift},
    {"immediate_shift", immediate_shift},
    {"block_size", gc::block_size},
    {"chunk_size", gc::chunk_size},
    {"leaf_count", std::tuple_size_v<decltype(detail::leaf_distances)>},
    THUNKERY_OFFSET("leaf", detail::ChunkMapLeaf, states),
    THUNKERY_OFFSET("leaf", detail::ChunkMapLeaf, chunks),
    THUNKERY_OFFSET("chunk", gc::Chunk, start),
    THUNKERY_OFFSET("chunk", gc::Chunk, heap),
    THUNKERY_OFFSET("chunk", gc::Chunk, blocks),
    {"block", sizeof(gc::Block)},
    THUNKERY_OFFSET("block", gc::Block, use),
    THUNKERY_OFFSET("block", gc::Block, span),
    THUNKERY_OFFSET("block", gc::Block, pins),
    THUNKERY_OFFSET("block", gc::Block, cards),
    THUNKERY_OFFSET("block", gc::Block, occupied_words),
    THUNKERY_OFFSET("block", gc::Block, vacated_in),
    {"table", sizeof(InfoTable)},
    THUNKERY_OFFSET("table", InfoTable, details_offset),
    THUNKERY_OFFSET("table", InfoTable, pointer_mask),
    THUNKERY_OFFSET("table", InfoTable, payload_words),
    THUNKERY_OFFSET("table", InfoTable, index),
    THUNKERY_OFFSET("table", InfoTable, kind),
    THUNKERY_OFFSET("table", InfoTable, layout),
    THUNKERY_OFFSET("table", InfoTable, tag),
    THUNKERY_OFFSET("details", InfoDetails, name),
#define THUNKERY_NAMED(prefix, Type, name) \
  Entry { prefix "=" #name, static_cast<std::uint64_t>(Type::name) }
    THUNKERY_NAMED("kind", Kind, constructor),
    THUNKERY_NAMED("kind", Kind, reference),
    THUNKERY_NAMED("kind", Kind, array),
    THUNKERY_NAMED("kind", Kind, opaque),
    THUNKERY_NAMED("kind", Kind, function),
    THUNKERY_NAMED("kind", Kind, thunk),
    THUNKERY_NAMED("kind", Kind, selector),
    THUNKERY_NAMED("kind", Kind, reentrant),
    THUNKERY_NAMED("kind", Kind, ephemeron),
    THUNKERY_NAMED("kind", Kind, stack),
    THUNKERY_NAMED("kind", Kind, frame),
    THUNKERY_NAMED("kind", Kind, filler),
    THUNKERY_NAMED("layout", Layout, pointers_first),
    THUNKERY_NAMED("layout", Layout, bitmap),
    THUNKERY_NAMED("layout", Layout, values),
    THUNKERY_NAMED("layout", Layout, bytes),
    THUNKERY_NAMED("use", gc::BlockUse, free),
    THUNKERY_NAMED("use", gc::BlockUse, small),
    THUNKERY_NAMED("use", gc::BlockUse, pinned),
    THUNKERY_NAMED("use", gc::BlockUse, large),
    THUNKERY_NAMED("use", gc::BlockUse, large_tail),
    THUNKERY_NAMED("use", gc::BlockUse, stack),
    THUNKERY_NAMED("use", gc::BlockUse, handles),
    THUNKERY_NAMED("use", gc::BlockUse, held_back),
    THUNKERY_NAMED("state", gc::BlockState, young),
    THUNKERY_NAMED("state", gc::BlockState, old),
    THUNKERY_NAMED("state", gc::BlockState, evacuate),
    THUNKERY_NAMED("state", gc::BlockState, mark),
    {"", 0},
};

void verifier::keep_layout_for_gdb() { asm("" : : "r"(layout_for_gdb), "r"(&map_for_gdb)); }

}  // namespace thunkery::inline THUNKERY_VARIANT

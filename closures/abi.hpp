// Every number that code in another language needs about the target and the variant.
#pragma once

#include <sys/types.h>

#include <array>
#include <bit>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string_view>

#include "thunkery/core/machine.h"
#include "thunkery/info_table.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

struct AbiField {
  std::string_view name;
  std::uint64_t value;
};

#define THUNKERY_OFFSET(prefix, Type, field) \
  AbiField { prefix "_" #field, offsetof(Type, field) }
#define THUNKERY_NAMED(prefix, Type, name) \
  AbiField { prefix "_" #name, static_cast<std::uint64_t>(Type::name) }
#define THUNKERY_OWN(field, Type) THUNKERY_OFFSET("own", thk_own_tables, field),

/// A field that both languages declare. It fails to compile unless they agree.
consteval AbiField agreed(AbiField field, std::size_t offset_in_c) {
  return field.value == offset_in_c ? field : throw "C and C++ disagree";
}
#define THUNKERY_TABLE(field) \
  agreed(THUNKERY_OFFSET("table", InfoTable, field), offsetof(thk_info_table, field))
#define THUNKERY_DETAILS(field) \
  agreed(THUNKERY_OFFSET("details", InfoDetails, field), offsetof(thk_info_details, field))

inline constexpr auto abi_fields = std::to_array<AbiField>({
  {"word_size", word_size}, {"tag_bits", tag_bits}, {"tag_mask", tag_mask},
      {"tag_shift", tag_shift}, {"last_tag", THK_LAST_TAG}, {"immediate_shift", immediate_shift},
      {"immediate_mask", immediate_mask}, {"tables_next_to_code", THK_TABLES_NEXT_TO_CODE},
      {"big_endian", std::endian::native == std::endian::big ? 1 : 0},
      {"max_arguments", max_arguments}, {"max_small_size", THK_MAX_SMALL_SIZE},
      {"block_size", THK_BLOCK_SIZE}, {"chunk_size", THK_CHUNK_SIZE},
      {"block_young", THK_BLOCK_YOUNG}, {"block_old", THK_BLOCK_OLD},
      {"leaf_count", THK_LEAF_COUNT}, THUNKERY_OFFSET("leaf", thk_leaf, states),
      THUNKERY_OFFSET("leaf", thk_leaf, chunks), THUNKERY_OFFSET("leaf", thk_leaf, remembered),
      THUNKERY_OFFSET("mutator", thk_mutator, hp), THUNKERY_OFFSET("mutator", thk_mutator, limit),
      THUNKERY_OFFSET("mutator", thk_mutator, quiet_limit),
      THUNKERY_OFFSET("mutator", thk_mutator, sp),
      THUNKERY_OFFSET("mutator", thk_mutator, stack_limit),
      THUNKERY_OFFSET("mutator", thk_mutator, update_limit),
      THUNKERY_OFFSET("mutator", thk_mutator, segment),
      THUNKERY_OFFSET("mutator", thk_mutator, blackhole),
      THUNKERY_OFFSET("mutator", thk_mutator, leaving_needs_care),
      THUNKERY_OFFSET("mutator", thk_mutator, trap), THUNKERY_OFFSET("mutator", thk_mutator, kept),
      THUNKERY_OFFSET("mutator", thk_mutator, is_inside),
      THUNKERY_OFFSET("mutator", thk_mutator, limit_mask),
      THUNKERY_OFFSET("mutator", thk_mutator, in_managed_code),
      THUNKERY_OFFSET("mutator", thk_mutator, inputs),
      THUNKERY_OFFSET("inputs", thk_step_inputs, code),
      THUNKERY_OFFSET("inputs", thk_step_inputs, value),
      THUNKERY_OFFSET("inputs", thk_step_inputs, taken),
      THUNKERY_OFFSET("inputs", thk_step_inputs, words), {"input_words", THK_INPUT_WORDS},
      {"took_too_much", THK_TOOK_TOO_MUCH}, {"took_a_frame", THK_TOOK_A_FRAME},
      {"took_a_thunk", THK_TOOK_A_THUNK}, {"met_a_collection", THK_MET_A_COLLECTION},
      {"awaited", THK_AWAITED}, THUNKERY_OFFSET("kept", thk_kept, values),
      THUNKERY_OFFSET("kept", thk_kept, count), THUNKERY_OFFSET("kept", thk_kept, outer),
      agreed({"table_size", sizeof(InfoTable)}, sizeof(thk_info_table)),
#if !THK_TABLES_NEXT_TO_CODE
      THUNKERY_TABLE(entry),
#endif
      THUNKERY_TABLE(details_offset), THUNKERY_TABLE(pointer_mask), THUNKERY_TABLE(payload_words),
      THUNKERY_TABLE(index), THUNKERY_TABLE(kind), THUNKERY_TABLE(layout),
      THUNKERY_TABLE(alignment), THUNKERY_TABLE(tag), {"variable_size", InfoTable::variable_size},
      agreed({"details_size", sizeof(InfoDetails)}, sizeof(thk_info_details)),
      THUNKERY_DETAILS(name), THUNKERY_DETAILS(bitmap), THUNKERY_DETAILS(pointer_count),
      THUNKERY_DETAILS(tagged_mask), THUNKERY_NAMED("kind", Kind, constructor),
      THUNKERY_NAMED("kind", Kind, reference), THUNKERY_NAMED("kind", Kind, array),
      THUNKERY_NAMED("kind", Kind, opaque), THUNKERY_NAMED("kind", Kind, function),
      THUNKERY_NAMED("kind", Kind, thunk), THUNKERY_NAMED("kind", Kind, selector),
      THUNKERY_NAMED("kind", Kind, reentrant), THUNKERY_NAMED("kind", Kind, ephemeron),
      THUNKERY_NAMED("kind", Kind, stack), THUNKERY_NAMED("kind", Kind, frame),
      THUNKERY_NAMED("kind", Kind, filler), THUNKERY_NAMED("layout", Layout, pointers_first),
      THUNKERY_NAMED("layout", Layout, bitmap), THUNKERY_NAMED("layout", Layout, values),
      THUNKERY_NAMED("layout", Layout, bytes), THUNKERY_NAMED("align", Alignment, any),
      THUNKERY_NAMED("align", Alignment, even), THUNKERY_NAMED("align", Alignment, odd),
      {"sizeof_short", sizeof(short)}, {"sizeof_int", sizeof(int)}, {"sizeof_long", sizeof(long)},
      {"sizeof_long_long", sizeof(long long)}, {"sizeof_pointer", sizeof(void*)},
      {"sizeof_size_t", sizeof(std::size_t)}, {"sizeof_time_t", sizeof(std::time_t)},
      {"sizeof_off_t", sizeof(off_t)}, {"sizeof_wchar_t", sizeof(wchar_t)},
      {"sizeof_float", sizeof(float)}, {"sizeof_double", sizeof(double)},
      {"sizeof_long_double", sizeof(long double)}, {"alignof_long_long", alignof(long long)},
      {"alignof_double", alignof(double)}, {"char_is_signed", CHAR_MIN < 0 ? 1 : 0},
      THK_OWN_TABLES(THUNKERY_OWN)
});

}  // namespace thunkery::inline THUNKERY_VARIANT

// Putting an info table directly before its entry code.
//
//   THK_BEFORE_ENTRY(id, "Name") thk_step entry(...) { THK_EMIT_TABLE(id, "Name", ...); ... }
//
// The function has a section to itself, and the table opens that section. `id` is unique in the
// source file. Names include the file's, since link-time optimisation assembles many files as one.
#pragma once

#include "thunkery/core/table.h"

#if THK_TABLES_NEXT_TO_CODE

// clang-format off
#define THK_ENTRY_NAME(id) ".thunkery." __BASE_FILE__ "." THK_QUOTE(id)

// The fields of thk_info_details and of thk_info_table, in order. Registration checks the result.
#define THK_TABLE_TEXT(id, name, open_section) \
  ".pushsection .data.rel.ro, \"aw\"\n" \
  ".balign 8\n" \
  "8801: .dc.a 8802f + " THK_OPERAND(id, name_start) ", 0\n" \
  ".long " THK_OPERAND(id, count) ", " THK_OPERAND(id, tagged) "\n" \
  "8802: .asciz \"" name "\"\n" \
  ".popsection\n" \
  open_section "\n" \
  ".balign 16\n" \
  ".long 8801b - ., " THK_OPERAND(id, mask) "\n" \
  ".short " THK_OPERAND(id, words) ", " THK_OPERAND(id, index) "\n" \
  ".byte " THK_OPERAND(id, kind) ", " THK_OPERAND(id, layout) ", " \
           THK_OPERAND(id, alignment) ", " THK_OPERAND(id, tag) "\n" \
  ".popsection\n"

#ifdef __clang__

// The table is file-scope asm, which takes no operands, so the function sets a symbol for each.
// Link-time optimisation repeats those names with no quotes, so the file's is spelt as a comment.
#define THK_OPERAND(id, field) "\".Lthunkery/*" THK_ENTRY_NAME(id) "." #field "*/\""
#define THK_SET(id, field) ".set " THK_OPERAND(id, field) ", %c[" #field "]\n"
#define THK_TEXT_IN_ENTRY(id, name) \
  THK_SET(id, name_start) THK_SET(id, count) THK_SET(id, tagged) THK_SET(id, mask) \
  THK_SET(id, words) THK_SET(id, index) THK_SET(id, kind) THK_SET(id, layout) \
  THK_SET(id, alignment) THK_SET(id, tag)
// A fuzzer's coverage would move the function into a section group, away from its table.
#define THK_BEFORE_ENTRY(id, name) \
  __asm__(THK_TABLE_TEXT(id, name, ".pushsection \".text" THK_ENTRY_NAME(id) "\", \"ax\"")); \
  __attribute__((section(".text" THK_ENTRY_NAME(id)), no_sanitize("function", "coverage"), \
                 THK_ENTRY_ATTRIBUTES))

#else

// GCC may part a function from file-scope asm when it links, so the function emits its own table,
// into a subsection that the assembler puts first.
#define THK_OPERAND(id, field) "%c[" #field "]"
#define THK_TEXT_IN_ENTRY(id, name) \
  THK_TABLE_TEXT(id, name, ".pushsection \".text" THK_ENTRY_NAME(id) "\"\n.subsection -1")
#define THK_BEFORE_ENTRY(id, name) \
  __attribute__((section("\".text" THK_ENTRY_NAME(id) "\""), noipa, THK_ENTRY_ATTRIBUTES))

#endif

#ifdef __thumb__
// The address of Thumb code is odd, which as a header would mean "forwarded".
#define THK_ENTRY_ATTRIBUTES aligned(16), noinline, used, target("arm")
#else
#define THK_ENTRY_ATTRIBUTES aligned(16), noinline, used
#endif

/// The table's name is `name` from `start_` on.
#define THK_EMIT_TABLE(id, name, start_, count_, tagged_, mask_, words_, index_, kind_, layout_, alignment_, tag_) \
  __asm__ volatile(THK_TEXT_IN_ENTRY(id, name) : : \
    [name_start] "i"((int32_t)(start_)), [count] "i"((int32_t)(count_)), \
    [tagged] "i"((int32_t)(tagged_)), [mask] "i"((int32_t)(mask_)), \
    [words] "i"((int32_t)(words_)), [index] "i"((int32_t)(index_)), [kind] "i"((int32_t)(kind_)), \
    [layout] "i"((int32_t)(layout_)), [alignment] "i"((int32_t)(alignment_)), \
    [tag] "i"((int32_t)(tag_)))
// clang-format on

#else

#define THK_BEFORE_ENTRY(id, name)
#define THK_EMIT_TABLE(...) (void)0

#endif

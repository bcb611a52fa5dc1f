// Info tables as C and compilers see them. info_table.hpp has the same structs with C++ types, and
// says what each field means.
#pragma once

#include "thunkery/core/value.h"

THK_BEGIN_DECLARATIONS

typedef struct thk_mutator thk_mutator;
typedef struct thk_step thk_step;

/// Entry code: takes the mutator and a value, and returns what to run next.
typedef thk_step thk_code(thk_mutator* mutator, thk_value value);

/// What the trampoline runs next.
struct thk_step {
  thk_code* code;
  thk_value value;
};

enum {
  THK_KIND_CONSTRUCTOR = 1,
  THK_KIND_REFERENCE,
  THK_KIND_ARRAY,
  THK_KIND_OPAQUE,
  THK_KIND_FUNCTION,
  THK_KIND_THUNK,
  THK_KIND_SELECTOR,
  THK_KIND_REENTRANT,
  THK_KIND_EPHEMERON,
  THK_KIND_STACK,
  THK_KIND_FRAME,
  THK_KIND_FILLER
};
enum { THK_LAYOUT_POINTERS_FIRST, THK_LAYOUT_BITMAP, THK_LAYOUT_VALUES, THK_LAYOUT_BYTES };
enum { THK_ALIGN_ANY, THK_ALIGN_EVEN, THK_ALIGN_ODD };
enum { THK_VARIABLE_SIZE = UINT16_MAX, THK_MAX_ARGUMENTS = 1024 };

/// The tag of a pointer to a closure of this kind, and this index or arity.
#define THK_TAG_FOR(kind, index)                                                            \
  ((kind) == THK_KIND_CONSTRUCTOR ? THK_CONSTRUCTOR_TAG(index)                              \
   : (kind) == THK_KIND_FUNCTION  ? THK_ARITY_TAG(index)                                    \
   : (kind) < THK_KIND_FUNCTION || (kind) == THK_KIND_EPHEMERON || (kind) == THK_KIND_STACK \
       ? THK_LAST_TAG                                                                       \
       : 0U)

/// What puts this payload word at a multiple of 8.
#define THK_ALIGNMENT_FOR(word) ((word) % 2 == 0 ? THK_ALIGN_ODD : THK_ALIGN_EVEN)
#define THK_FIXED_LAYOUT_FOR(mask) \
  (((mask) & ((mask) + 1U)) == 0 ? THK_LAYOUT_POINTERS_FIRST : THK_LAYOUT_BITMAP)

typedef struct thk_info_details {
  const char* name;
  const uint32_t* bitmap;
  uint32_t pointer_count;
  uint32_t tagged_mask;
} thk_info_details;

typedef struct thk_info_table {
#if !THK_TABLES_NEXT_TO_CODE
  thk_code* entry;
#endif
  int32_t details_offset;
  uint32_t pointer_mask;
  uint16_t payload_words;
  uint16_t index;
  uint8_t kind;
  uint8_t layout;
  uint8_t alignment;
  uint8_t tag;
} thk_info_table;

/// An info pointer: the header word of a closure or a frame. Its table ends there.
typedef struct thk_info {
  thk_word header;
} thk_info;

THK_INLINE thk_info thk_info_at(uintptr_t closure) {
  const thk_info info = {*thk_words_at(closure)};
  return info;
}

THK_INLINE const thk_info_table* thk_table(thk_info info) {
  return (const thk_info_table*)(uintptr_t)info.header - 1;  // NOLINT(performance-no-int-to-ptr)
}

/// From its tag, where that can tell. Requires a pointer to a constructor.
THK_INLINE size_t thk_constructor_index(thk_value closure) {
  const unsigned tag = thk_tag(closure);
  return tag == 0 || tag == THK_LAST_TAG ? thk_table(thk_info_at(thk_address(closure)))->index
                                         : tag - 1;
}

/// Requires a table that has entry code.
THK_INLINE thk_code* thk_entry(thk_info info) {
#if THK_TABLES_NEXT_TO_CODE
  return (thk_code*)info.header;  // NOLINT(performance-no-int-to-ptr)
#else
  return thk_table(info)->entry;
#endif
}

/// Starts a closure or a frame in raw memory.
THK_INLINE void thk_write_header(uintptr_t closure, thk_info info) {
  // Volatile only so that the compiler does not build the closure in a vector register, which is
  // slower to write and to read back.
  *(volatile thk_word*)thk_words_at(closure) = info.header;
}

/// X(field, the C++ type) for each table of the library's that inline code needs.
// clang-format off
#define THK_OWN_TABLES(X) \
  X(filler, detail::Filler) \
  X(cell, Cell) \
  X(boxed_double, Double) \
  X(array, Array) \
  X(bytes, RawArray<char>) \
  X(failure, Failure) \
  X(stack, Stack) \
  X(ephemeron, Ephemeron) \
  X(resource, Resource) \
  X(selector, detail::Selector) \
  X(root_frame, detail::RootFrame) \
  X(update_frame, detail::UpdateFrame) \
  X(restart_frame, detail::RestartFrame) \
  X(arguments_frame, detail::Arguments) \
  X(try_frame, detail::TryFrame) \
  X(call_frame, detail::CallFrame) \
  X(switch_frame, detail::SwitchFrame)
// clang-format on

/// Clients read these instead of naming the symbols, which a linker could part from their tables,
/// or duplicate, if the library is a shared one. They are set before any static constructor that
/// has no priority.
typedef struct thk_own_tables {
#define THK_DECLARE_OWN_TABLE(field, Type) thk_info field;
  THK_OWN_TABLES(THK_DECLARE_OWN_TABLE)
#undef THK_DECLARE_OWN_TABLE
} thk_own_tables;

extern thk_own_tables thk_own THK_LINK(thk_own);

THK_END_DECLARATIONS

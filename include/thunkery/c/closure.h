// Closures of any type: reading and writing them, arrays, run-time tables and statics.
#pragma once

#include "thunkery/c/safe_point.h"

THK_BEGIN_DECLARATIONS

typedef enum thk_placement { THK_MOVABLE, THK_PINNED } thk_placement;

/// Requires a pointer.
THK_INLINE thk_info thk_info_of(thk_value closure) { return thk_info_at(thk_address(closure)); }

/// For a type that C declares, it is that of the struct.
THK_INLINE const char* thk_name(thk_info info) {
  const thk_info_table* table = thk_table(info);
  return ((const thk_info_details*)(const void*)((const char*)table + table->details_offset))->name;
}

/// Reads the header, so it is right for any value. `thk_own` has the library's own tables.
THK_INLINE bool thk_is(thk_value value, thk_info info) {
  return !thk_is_immediate(value) && thk_info_of(value).header == info.header;
}

/// The words after the header, of a closure with a fixed layout. Like every pointer into a closure
/// that is not pinned, it lasts until the next safe point.
THK_INLINE const thk_value* thk_fields(thk_value closure) {
  return (const thk_value*)(thk_words_at(thk_address(closure)) + 1);
}

// For a closure with a length, which counts values or bytes.
THK_INLINE size_t thk_length(thk_value closure) { return thk_words_at(thk_address(closure))[1]; }
THK_INLINE const thk_value* thk_elements(thk_value array) { return thk_fields(array) + 1; }
/// Aligned to 8, and written directly.
THK_INLINE void* thk_bytes(thk_value bytes) { return thk_words_at(thk_address(bytes)) + 2; }

THK_COLD bool thk_refuse_store(thk_value closure);

/// The write barrier: sets `slot`, which is a field or an element of `closure`, and publishes the
/// value. It fails if the closure is static. Other threads read the slot with thk_load().
THK_INLINE bool thk_store(thk_mutator* mutator, thk_value closure, const thk_value* slot,
                          thk_value value) {
  if (!thk_before_storing(mutator, closure, slot, value)) return thk_refuse_store(closure);
  thk_publish(slot, value);
  return true;
}

/// Stores `desired` if the slot holds `*expected`. If not, it is false and puts what the slot holds
/// in `*expected`, or a failed value if the closure is static.
bool thk_compare_and_swap(thk_mutator* mutator, thk_value closure, const thk_value* slot,
                          thk_value* expected, thk_value desired);

/// These two check their bounds. The source may overlap the array.
bool thk_copy(thk_mutator* mutator, thk_value array, size_t start, const thk_value* source,
              size_t count);
bool thk_fill(thk_mutator* mutator, thk_value array, size_t start, size_t count, thk_value value);

thk_value thk_make_array(thk_mutator* mutator, size_t length, thk_value element,
                         thk_placement placement);
/// A copy of `data`, or zeros if that is null.
thk_value thk_make_bytes(thk_mutator* mutator, const void* data, size_t length,
                         thk_placement placement);

typedef struct thk_table_spec {
  const char* name;
  /// A THK_LAYOUT_ constant. The two with a length need none of the next three fields.
  unsigned layout;
  size_t payload_words;
  /// For THK_LAYOUT_POINTERS_FIRST: how many of those words hold values.
  size_t values;
  /// For THK_LAYOUT_BITMAP: whether each does.
  const bool* holds_value;
  size_t constructor_index;
  /// A THK_ALIGN_ constant.
  unsigned alignment;
  /// Pointers get THK_LAST_TAG whatever the index, as thk_change_constructor() needs.
  bool changeable;
} thk_table_spec;

/// Makes a constructor's table at run time. It serves every heap, and equal specs give the same
/// one.
thk_info thk_make_table(const thk_table_spec* spec);

/// Allocates a closure of any layout. `values` fill the fields that hold values, and are updated in
/// place; `raw` fills the others. Neither may lie in a heap.
thk_value thk_make_closure(thk_mutator* mutator, thk_info info, thk_value* values, size_t count,
                           const void* raw, size_t raw_bytes, thk_placement placement);

/// A new closure. Assign each field that holds a value, with no barrier, before the next safe
/// point.
typedef struct thk_blank {
  thk_value closure;
  thk_value* fields;
} thk_blank;

/// For a constructor or an array. `size` is the number of payload words of a fixed layout, or else
/// the length.
thk_blank thk_make_blank(thk_mutator* mutator, thk_info info, size_t size);

/// Its fast path alone, which is no safe point. False is no error: call thk_make_blank() then.
/// Requires a constructor with a fixed layout of `size` payload words.
THK_INLINE bool thk_try_make_blank(thk_mutator* mutator, thk_info info, size_t size,
                                   thk_blank* blank) {
  uintptr_t start = 0;
  if (!thk_try_start(mutator, info, size, &start)) return false;
  blank->closure = thk_pointer(start, thk_table(info)->tag);
  blank->fields = (thk_value*)(thk_words_at(start) + 1);
  return true;
}

// These two keep the closure's identity. Neither is a safe point, and no other thread may be using
// the closure.
/// The new table must have the same tag, and the same layout or the start of it.
bool thk_change_constructor(thk_mutator* mutator, thk_value closure, thk_info info);
/// Keeps the first `length` values or bytes.
bool thk_shrink(thk_mutator* mutator, thk_value closure, size_t length);

// What a compiler has emitted itself. Use the result: compact words register a copy.
thk_info thk_register_table(const void* end);
thk_value thk_register_static(const void* closure);

/// It needs no heap, so it works before main.
thk_value thk_make_static_bytes(const void* data, size_t length);

THK_END_DECLARATIONS

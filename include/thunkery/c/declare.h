// Declaring closures and frames as structs. These macros are for C, not C++.
//
//   typedef struct { thk_int head; thk_value tail; } Cons;
//   THK_CONSTRUCTOR(Cons, 0, tail);  where it is used: its index, and the fields that hold values
//   THK_TABLE(Cons);                 in one source file
//
// A field that holds values may be an array of them. A struct has at most 30 words.
#pragma once

#include <string.h>

#include "thunkery/c/closure.h"
#include "thunkery/c/evaluation.h"
#include "thunkery/core/place_table.h"

THK_BEGIN_DECLARATIONS

/// C has no empty struct, so this declares a type that has no fields.
#define THK_NO_FIELDS(Type)      \
  __extension__ typedef struct { \
  } Type

/// (Type, index, fields...). `index` is its position among the non-nullary constructors of its
/// type.
#define THK_CONSTRUCTOR(Type, ...) \
  THK_DECLARE_CLOSURE(Type, THK_KIND_CONSTRUCTOR, 0, THK_DATA_INFO, __VA_ARGS__)
/// (Type, arity, fields...). With an arity of 0, the first field is a `thk_word` that holds it.
#define THK_FUNCTION(Type, ...) \
  THK_DECLARE_CLOSURE(Type, THK_KIND_FUNCTION, 0, THK_CODE_INFO, __VA_ARGS__)
/// (Type, fields...).
#define THK_THUNK(...) \
  THK_DECLARE_THUNK(THK_FIRST(__VA_ARGS__), 0 THK_EACH(THK_LISTED, ~, __VA_ARGS__))
#define THK_FRAME(...) \
  THK_DECLARE_FRAME(THK_FIRST(__VA_ARGS__), 0 THK_EACH(THK_LISTED, ~, __VA_ARGS__))

/// Defines a constructor's table.
#define THK_TABLE(Type)              \
  THK_DEFINE_DATA_TABLE(Type, NULL); \
  THK_REGISTER_AT_START(Type, &thk_table_##Type.table + 1)

/// Defines the table and the code of a frame, which is given the value that was returned to it and
/// starts with THK_POP; or of a function, which is given itself and starts with
/// thk_pop_arguments().
///
///   THK_ENTRY(AddHead, mutator, tail) { ... return next_step; }
#define THK_ENTRY(Type, mutator, value)                         \
  THK_INLINE thk_step thk_body_##Type(thk_mutator*, thk_value); \
  THK_DEFINE_CODE(Type)                                         \
  THK_INLINE thk_step thk_body_##Type(THK_UNUSED thk_mutator* mutator, THK_UNUSED thk_value value)

/// The same for a thunk, whose code is given a copy of its fields. The first form returns a step.
/// The second returns a value, and may call thk_force(); docs/evaluation.md compares them.
#define THK_THUNK_ENTRY(Type, mutator, fields) \
  THK_DEFINE_THUNK(Type, thk_step, true, mutator, fields)
#define THK_THUNK_COMPUTE(Type, mutator, fields) \
  THK_DEFINE_THUNK(Type, thk_value, false, mutator, fields)

#define THK_INFO(Type) thk_info_of_##Type()
#define THK_CODE(Type) thk_entry_##Type
/// The tag of a pointer to one, for thk_has_tag().
#define THK_TAG(Type) ((unsigned)thk_tag_##Type)
/// What one takes of a reservation.
#define THK_BYTES(Type) ((size_t)thk_bytes_##Type)

#define THK_IS(Type, value) thk_is(value, THK_INFO(Type))
/// The same for a value of that constructor's own type. Reads only the tag where that can tell.
#define THK_MATCHES(Type, value) thk_matches(value, thk_tag_##Type, THK_INFO(Type))
/// A pointer to its fields. Requires a `Type`.
#define THK_AS(Type, value) ((const Type*)(const void*)(thk_fields(value) + thk_hidden_##Type))

// Each of these takes (mutator, Type, fields...), with the fields as in an initializer.
/// Allocates it. The fields are kept alive.
#define THK_MAKE(mutator, ...) THK_WITH_FIELDS(make, mutator, __VA_ARGS__, )
#define THK_MAKE_PINNED(mutator, ...) THK_WITH_FIELDS(pin, mutator, __VA_ARGS__, )
/// Makes it in the room of a THK_RESERVE.
#define THK_PUT(mutator, ...) THK_WITH_FIELDS(put, mutator, __VA_ARGS__, )
/// Pushes a frame, and gives a bool. The fields are kept alive.
#define THK_PUSH(mutator, ...) THK_WITH_FIELDS(push, mutator, __VA_ARGS__, )
/// Pushes it in the room of a THK_RESERVE_STACK.
#define THK_PUT_FRAME(mutator, ...) THK_WITH_FIELDS(put_frame, mutator, __VA_ARGS__, )

/// Pops the top frame, and gives its fields. It is fatal if another frame, or a root, is on top.
#define THK_POP(mutator, Type) thk_pop_##Type(mutator)

/// (Type, fields...). Makes a static closure, or for a thunk a CAF. It works before main.
#define THK_STATIC(...) THK_WITH_FIELDS(static, NULL, __VA_ARGS__, )

// The rest is how they work.

typedef struct thk_data_table {
  thk_info_details details;
  thk_info_table table;
} thk_data_table;

/// It is fatal if the toolchain has not left `expected` before `end`.
thk_info thk_register_declared(const void* end, const thk_data_table* expected)
    THK_LINK(thk_register_declared);
/// Each makes room, with the values among `fields` kept.
THK_COLD bool thk_reserve_for(thk_mutator* mutator, thk_info info, void* fields);
/// A null mutator makes a static.
thk_value thk_make_immovable(thk_mutator* mutator, thk_info info, void* fields, size_t bytes);
/// Its step has no code, and has the thunk, if that has been claimed.
thk_step thk_claim_slowly(thk_mutator* mutator, thk_value thunk, bool gives_step);

THK_INLINE bool thk_matches(thk_value value, unsigned tag, thk_info info) {
  if (thk_has_tag(value, tag) && tag != THK_LAST_TAG) return true;
  return (thk_has_tag(value, tag) || thk_has_tag(value, 0)) &&
         thk_info_of(value).header == info.header;
}

#define THK_UNUSED __attribute__((unused))
#define THK_LISTED(context, item) , item
#define THK_WITH_FIELDS(verb, mutator, Type, ...) \
  thk_##verb##_##Type(mutator, __extension__(Type){__VA_ARGS__})

// It does not compile for a field of any other type.
// clang-format off
#define THK_FIELD_BITS(Type, field) \
  | (_Generic(((Type*)0)->field, thk_value: UINT32_MAX, thk_value*: UINT32_MAX) \
     >> (32 - sizeof(((Type*)0)->field) / THK_WORD_SIZE) << offsetof(Type, field) / THK_WORD_SIZE)
// clang-format on

#define THK_DESCRIBE(Type, kind, hidden, ...)                                              \
  _Static_assert(sizeof(Type) <= 30 * THK_WORD_SIZE && _Alignof(Type) <= 8,                \
                 #Type " is too large for a struct, or too strictly aligned");             \
  enum {                                                                                   \
    thk_kind_##Type = kind,                                                                \
    thk_index_##Type = THK_FIRST(__VA_ARGS__),                                             \
    thk_tag_##Type = THK_TAG_FOR(kind, THK_FIRST(__VA_ARGS__)),                            \
    thk_hidden_##Type = hidden,                                                            \
    thk_words_##Type = hidden + (sizeof(Type) + THK_WORD_SIZE - 1) / THK_WORD_SIZE,        \
    thk_mask_##Type = (0U THK_EACH(THK_FIELD_BITS, Type, __VA_ARGS__)) << hidden | hidden, \
    thk_alignment_##Type = _Alignof(Type) > THK_WORD_SIZE && kind != THK_KIND_FRAME        \
                               ? THK_ALIGNMENT_FOR(hidden)                                 \
                               : THK_ALIGN_ANY,                                            \
    thk_bytes_##Type = THK_ROOM_FOR(1U + thk_words_##Type, (int)thk_alignment_##Type)      \
  };

#define THK_DEFINE_INFO_OF(Type, end)                            \
  extern const thk_data_table thk_table_##Type;                  \
  extern thk_info thk_registered_##Type;                         \
  THK_INLINE thk_info thk_info_of_##Type(void) {                 \
    const thk_info in_place = {(thk_word)(uintptr_t)(end)};      \
    return THK_COMPACT_WORDS ? thk_registered_##Type : in_place; \
  }
#define THK_DATA_INFO(Type) THK_DEFINE_INFO_OF(Type, &thk_table_##Type.table + 1)
#define THK_CODE_INFO(Type)  \
  thk_code thk_entry_##Type; \
  THK_DEFINE_INFO_OF(Type, THK_END_OF_TABLE(Type))

#if THK_TABLES_NEXT_TO_CODE
#define THK_END_OF_TABLE(Type) (__extension__(const void*) thk_entry_##Type)
#define THK_ENTRY_FIELD(code)
#else
#define THK_END_OF_TABLE(Type) (&thk_table_##Type.table + 1)
#define THK_ENTRY_FIELD(code) code,
#endif

#define THK_DECLARE_THUNK(Type, ...) \
  THK_DECLARE_CLOSURE(Type, THK_KIND_THUNK, 1, THK_CODE_INFO, __VA_ARGS__)
#define THK_DECLARE_CLOSURE(Type, kind, hidden, DECLARE_INFO, ...)                               \
  THK_DESCRIBE(Type, kind, hidden, __VA_ARGS__)                                                  \
  DECLARE_INFO(Type)                                                                             \
  THK_INLINE thk_value thk_put_##Type(thk_mutator* mutator, Type fields) {                       \
    const uintptr_t room = thk_bump(mutator, mutator->hp, thk_bytes_##Type);                     \
    const uintptr_t start = thk_align_within(room, 1U + thk_words_##Type, thk_alignment_##Type); \
    thk_write_header(start, thk_info_of_##Type());                                               \
    if (hidden) thk_words_at(start)[1] = 0;                                                      \
    *(Type*)(void*)(thk_words_at(start) + 1 + hidden) = fields;                                  \
    return thk_pointer(start, thk_tag_##Type);                                                   \
  }                                                                                              \
  THK_INLINE thk_value thk_make_##Type(thk_mutator* mutator, Type fields) {                      \
    THK_MAKE_ROOM(Type, thk_has_room(mutator, mutator->hp, thk_bytes_##Type, false),             \
                  thk_failed_value())                                                            \
    return thk_put_##Type(mutator, fields);                                                      \
  }                                                                                              \
  THK_INLINE thk_value thk_pin_##Type(thk_mutator* mutator, Type fields) {                       \
    return thk_make_immovable(mutator, thk_info_of_##Type(), &fields, sizeof fields);            \
  }                                                                                              \
  THK_INLINE thk_value thk_static_##Type(thk_mutator* none, Type fields) {                       \
    return thk_pin_##Type(none, fields);                                                         \
  }                                                                                              \
  struct thk_data_table

// The copy keeps the address of `fields` from escaping, so that they can stay in registers.
#define THK_MAKE_ROOM(Type, has_room, failure)                                     \
  if (THK_UNLIKELY(!(has_room))) {                                                 \
    Type spilled = fields;                                                         \
    if (!thk_reserve_for(mutator, thk_info_of_##Type(), &spilled)) return failure; \
    fields = spilled;                                                              \
  }

#define THK_DECLARE_FRAME(Type, ...) THK_DECLARE_FRAME_OF(Type, __VA_ARGS__)
#define THK_DECLARE_FRAME_OF(Type, ...)                                                        \
  THK_DESCRIBE(Type, THK_KIND_FRAME, 0, __VA_ARGS__)                                           \
  THK_CODE_INFO(Type)                                                                          \
  THK_INLINE void thk_put_frame_##Type(thk_mutator* mutator, Type fields) {                    \
    const uintptr_t top = thk_lower_sp(mutator, mutator->sp - thk_bytes_##Type);               \
    thk_write_header(top, thk_info_of_##Type());                                               \
    memcpy(thk_words_at(top) + 1, &fields, sizeof fields);                                     \
  }                                                                                            \
  THK_INLINE bool thk_push_##Type(thk_mutator* mutator, Type fields) {                         \
    THK_MAKE_ROOM(Type, thk_frame_fits(mutator, thk_bytes_##Type), false)                      \
    thk_put_frame_##Type(mutator, fields);                                                     \
    return true;                                                                               \
  }                                                                                            \
  THK_INLINE Type thk_pop_##Type(thk_mutator* mutator) {                                       \
    Type fields;                                                                               \
    thk_expect_frame(mutator, thk_info_of_##Type());                                           \
    memcpy(&fields, thk_words_at(thk_raise_sp(mutator, thk_bytes_##Type)) + 1, sizeof fields); \
    return fields;                                                                             \
  }                                                                                            \
  struct thk_data_table

#define THK_COUNT_VALUES(Type) ((uint32_t)__builtin_popcount(thk_mask_##Type))
#define THK_DEFINE_DATA_TABLE(Type, code)                                                 \
  const thk_data_table thk_table_##Type = {                                               \
      {#Type, NULL, THK_COUNT_VALUES(Type), 0},                                           \
      {THK_ENTRY_FIELD(code) - (int32_t)offsetof(thk_data_table, table), thk_mask_##Type, \
       thk_words_##Type, thk_index_##Type, thk_kind_##Type,                               \
       THK_FIXED_LAYOUT_FOR((unsigned)thk_mask_##Type), thk_alignment_##Type, thk_tag_##Type}}

#define THK_REGISTER_AT_START(Type, end)                                    \
  __attribute__((constructor(101))) static void thk_register_##Type(void) { \
    thk_registered_##Type = thk_register_declared(end, &thk_table_##Type);  \
  }                                                                         \
  thk_info thk_registered_##Type

#define THK_DEFINE_CODE(Type)                                                                     \
  THK_DEFINE_DATA_TABLE(Type, thk_entry_##Type);                                                  \
  THK_REGISTER_AT_START(Type, THK_END_OF_TABLE(Type));                                            \
  THK_BEFORE_ENTRY(Type, #Type)                                                                   \
  thk_step thk_entry_##Type(thk_mutator* mutator, thk_value value) {                              \
    THK_EMIT_TABLE(Type, #Type, 0, THK_COUNT_VALUES(Type), 0, thk_mask_##Type, thk_words_##Type,  \
                   thk_index_##Type, thk_kind_##Type,                                             \
                   THK_FIXED_LAYOUT_FOR((unsigned)thk_mask_##Type), thk_alignment_##Type,         \
                   thk_tag_##Type);                                                               \
    thk_enter_code(mutator, thk_entry_##Type, THK_INFO(Type), thk_kind_##Type, thk_words_##Type); \
    for (;;) {                                                                                    \
      thk_begin_own_step(mutator, value, THK_INFO(Type), thk_kind_##Type, thk_words_##Type);      \
      const thk_step step = thk_body_##Type(mutator, value);                                      \
      if (step.code != thk_entry_##Type ||                                                        \
          !thk_may_loop(mutator, thk_entry_##Type, thk_kind_##Type))                              \
        return step;                                                                              \
      value = step.value;                                                                         \
    }                                                                                             \
  }

THK_INLINE thk_step thk_after_thk_step(thk_mutator* mutator, thk_step step, size_t words,
                                       uint32_t mask) {
  (void)mutator, (void)words, (void)mask;
  return step;
}
THK_INLINE thk_step thk_after_thk_value(thk_mutator* mutator, thk_value value, size_t words,
                                        uint32_t mask) {
  if (thk_failed(value)) return thk_failed_step();
  thk_expect_frame(mutator, thk_own.restart_frame);
  return thk_finish_thunk(mutator, value, words, mask);
}

#define THK_DEFINE_THUNK(Type, Result, gives_step, its_mutator, its_fields)                   \
  THK_INLINE Result thk_compute_##Type(thk_mutator*, Type);                                   \
  THK_ENTRY(Type, mutator, self) {                                                            \
    if (!thk_try_to_claim(mutator, self, gives_step)) {                                       \
      const thk_step instead = thk_claim_slowly(mutator, self, gives_step);                   \
      if (instead.code != NULL || thk_failed(instead.value)) return instead;                  \
      self = instead.value;                                                                   \
    }                                                                                         \
    const Type fields = *THK_AS(Type, self);                                                  \
    if (gives_step) thk_take_fields(mutator, self, thk_words_##Type, thk_mask_##Type);        \
    return thk_after_##Result(mutator, thk_compute_##Type(mutator, fields), thk_words_##Type, \
                              thk_mask_##Type);                                               \
  }                                                                                           \
  THK_INLINE Result thk_compute_##Type(THK_UNUSED thk_mutator* its_mutator,                   \
                                       THK_UNUSED Type its_fields)

THK_END_DECLARATIONS

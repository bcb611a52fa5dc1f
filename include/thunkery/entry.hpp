// Entry code with its info table directly before it.
#pragma once

#include <cstddef>
#include <string_view>

#include "thunkery/constructor.hpp"
#include "thunkery/core/machine.h"
#include "thunkery/core/place_table.h"
#include "thunkery/mutator.hpp"

/// Defines the entry code of a frame or closure type that declares `static thunkery::Code entry;`.
/// Use it at namespace scope, outside templates, in one source file:
///
///   THUNKERY_ENTRY(AddHead, mutator, tail) { ... return next_step; }
#define THUNKERY_ENTRY(Type, mutator, value) \
  THUNKERY_ENTRY_NUMBERED(Type, mutator, value, THK_PASTE(__LINE__, __COUNTER__))

#define THUNKERY_ENTRY_NUMBERED(Type, mutator, value, id)                                          \
  static ::thunkery::Step THK_PASTE(thunkery_body, id)(::thunkery::Mutator&, ::thunkery::Value);   \
  THK_BEFORE_ENTRY(id, #Type)                                                                      \
  ::thunkery::Step Type::entry(::thunkery::Mutator& thunkery_mutator,                              \
                               ::thunkery::Value thunkery_value) {                                 \
    [[maybe_unused]] constexpr ::thunkery::InfoTable table =                                       \
        ::thunkery::detail::description<Type>;                                                     \
    [[maybe_unused]] constexpr ::thunkery::InfoDetails details =                                   \
        ::thunkery::detail::details_of<Type>;                                                      \
    [[maybe_unused]] constexpr std::size_t name_start =                                            \
        ::thunkery::detail::unqualified_start(#Type);                                              \
    THK_EMIT_TABLE(id, #Type, name_start, details.pointer_count, details.tagged_mask,              \
                   table.pointer_mask, table.payload_words, table.index, table.kind, table.layout, \
                   table.alignment, table.tag);                                                    \
    static_cast<void>(&::thunkery::detail::Registered<Type>::at_start);                            \
    thk_mutator* const thunkery_registers = &thunkery_mutator.registers();                         \
    thk_code* const thunkery_self = ::thunkery::detail::to_c(&Type::entry);                        \
    constexpr int thunkery_kind = static_cast<int>(table.kind);                                    \
    thk_enter_code(thunkery_registers, thunkery_self, ::thunkery::info_of<Type>(), thunkery_kind,  \
                   table.payload_words);                                                           \
    while (true) {                                                                                 \
      thk_begin_own_step(thunkery_registers, thunkery_value, ::thunkery::info_of<Type>(),          \
                         thunkery_kind, table.payload_words);                                      \
      const auto [thunkery_code, thunkery_next] =                                                  \
          THK_PASTE(thunkery_body, id)(thunkery_mutator, thunkery_value);                          \
      if (thunkery_code != &Type::entry ||                                                         \
          !thk_may_loop(thunkery_registers, thunkery_self, thunkery_kind)) {                       \
        return {thunkery_code, thunkery_next};                                                     \
      }                                                                                            \
      thunkery_value = thunkery_next;                                                              \
    }                                                                                              \
  }                                                                                                \
  [[gnu::always_inline]] static inline ::thunkery::Step THK_PASTE(thunkery_body, id)(              \
      [[maybe_unused]] ::thunkery::Mutator & mutator, [[maybe_unused]] ::thunkery::Value value)

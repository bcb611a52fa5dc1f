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
    while (true) {                                                                                 \
      const auto [thunkery_code, thunkery_next] =                                                  \
          THK_PASTE(thunkery_body, id)(thunkery_mutator, thunkery_value);                          \
      if (thunkery_code != &Type::entry ||                                                         \
          !thk_try_to_loop(&thunkery_mutator.registers(), static_cast<int>(Type::kind),            \
                           ::thunkery::detail::to_c(thunkery_code), thunkery_next)) {              \
        return {thunkery_code, thunkery_next};                                                     \
      }                                                                                            \
      thunkery_value = thunkery_next;                                                              \
    }                                                                                              \
  }                                                                                                \
  [[gnu::always_inline]] static inline ::thunkery::Step THK_PASTE(thunkery_body, id)(              \
      [[maybe_unused]] ::thunkery::Mutator & mutator, [[maybe_unused]] ::thunkery::Value value)

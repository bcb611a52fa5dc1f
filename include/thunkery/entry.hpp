// Entry code with its info table directly before it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "thunkery/constructor.hpp"
#include "thunkery/mutator.hpp"

/// Defines the entry code of a frame or closure type that declares `static thunkery::Code entry;`.
/// Use it at namespace scope, outside templates, in one source file:
///
///   THUNKERY_ENTRY(AddHead, mutator, tail) { ... return next_step; }
#define THUNKERY_ENTRY(Type, mutator, value) \
  THUNKERY_ENTRY_NUMBERED(Type, mutator, value, THUNKERY_PASTE(__LINE__, __COUNTER__))

#define THUNKERY_PASTE(a, b) THUNKERY_PASTE_TOKENS(a, b)
#define THUNKERY_PASTE_TOKENS(a, b) a##_##b
#define THUNKERY_QUOTE(token) #token

// Code often steps to itself, in a loop or a run of like frames. That skips the trampoline.
#define THUNKERY_ENTRY_NUMBERED(Type, mutator, value, id)                                  \
  static ::thunkery::Step THUNKERY_PASTE(thunkery_body, id)(::thunkery::Mutator&,          \
                                                            ::thunkery::Value);            \
  THUNKERY_PLACE_TABLE(Type, id, "thunkery_" THUNKERY_QUOTE(id))                           \
  ::thunkery::Step Type::entry(::thunkery::Mutator& thunkery_mutator,                      \
                               ::thunkery::Value thunkery_value) {                         \
    while (true) {                                                                         \
      const auto [thunkery_code, thunkery_next] =                                          \
          THUNKERY_PASTE(thunkery_body, id)(thunkery_mutator, thunkery_value);             \
      if (thunkery_code != &Type::entry ||                                                 \
          thunkery_mutator.registers().trap.load(std::memory_order_relaxed) != 0) {        \
        return {thunkery_code, thunkery_next};                                             \
      }                                                                                    \
      thunkery_value = thunkery_next;                                                      \
    }                                                                                      \
  }                                                                                        \
  [[gnu::always_inline]] static inline ::thunkery::Step THUNKERY_PASTE(thunkery_body, id)( \
      [[maybe_unused]] ::thunkery::Mutator & mutator, [[maybe_unused]] ::thunkery::Value value)

#if THUNKERY_TABLES_NEXT_TO_CODE

// Nothing may come between the table and the code, and equal bodies must keep their own tables.
#ifdef __clang__
#define THUNKERY_KEEP_ENTRY clang::no_sanitize("function")
#else
#define THUNKERY_KEEP_ENTRY gnu::no_icf
#endif

// The table opens a section, and the function is that section's only other content. File-scope
// asm takes no operands, so a helper function hands it the table's words as assembler symbols.
#define THUNKERY_PLACE_TABLE(Type, id, label)                                              \
  [[gnu::used]] static const ::thunkery::InfoDetails THUNKERY_PASTE(                       \
      thunkery_details, id) asm(label "_details") = ::thunkery::detail::details_of<Type>;  \
  [[gnu::used]] static void THUNKERY_PASTE(thunkery_words, id)() {                         \
    constexpr auto words =                                                                 \
        std::bit_cast<std::array<std::int32_t, 4>>(::thunkery::detail::description<Type>); \
    constexpr std::int32_t first = words[1];                                               \
    constexpr std::int32_t second = words[2];                                              \
    constexpr std::int32_t third = words[3];                                               \
    asm(".set .L" label "_1, %c0\n.set .L" label "_2, %c1\n.set .L" label "_3, %c2"        \
        :                                                                                  \
        : "i"(first), "i"(second), "i"(third));                                            \
    ::thunkery::detail::own_info<Type>();                                                  \
  }                                                                                        \
  asm(".pushsection .text." label                                                          \
      ",\"ax\",%progbits\n"                                                                \
      ".balign 16\n"                                                                       \
      ".long " label                                                                       \
      "_details - .\n"                                                                     \
      ".long .L" label "_1, .L" label "_2, .L" label                                       \
      "_3\n"                                                                               \
      ".popsection");                                                                      \
  [[gnu::section(".text." label), gnu::aligned(16), gnu::noinline, gnu::used, THUNKERY_KEEP_ENTRY]]

#else

#define THUNKERY_PLACE_TABLE(Type, id, label)

#endif

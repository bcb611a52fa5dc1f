// Thunks: values that are computed when they are first needed, and then remembered.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>

#include "thunkery/allocate.hpp"
#include "thunkery/entry.hpp"
#include "thunkery/trampoline.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// The base of a thunk. Its fields are those of a constructor, and `make` gives a plain Value.
///
///   struct From : Thunk {
///     Int n;
///     Value compute(Mutator& mutator) { ... }
///     static Code entry;
///   };
///   THUNKERY_THUNK(From)
///
/// `compute` runs on a copy of the fields, which are therefore not roots. It has two forms:
///
/// - Returning a Step, as generated code does. The thunk lets go of its fields when that first step
///   ends. After an asynchronous exception it goes on from the step that it had reached.
/// - Returning a Value, which is then evaluated. It may call force() and apply(). The thunk keeps
///   its fields until it returns, and after an asynchronous exception starts again.
struct Thunk {
  static constexpr Kind kind = Kind::thunk;
};

/// Defines a thunk's entry code. Use it as THUNKERY_ENTRY is used, with no body.
#define THUNKERY_THUNK(Type)                                     \
  THUNKERY_ENTRY(Type, mutator, self) {                          \
    return ::thunkery::detail::enter_thunk<Type>(mutator, self); \
  }

namespace detail {

/// evaluate(), for a thunk in any state.
Code evaluate_slowly;
}  // namespace detail

/// Evaluates as far as it can without running code. The result has a tag unless it is a thunk
/// that has no value yet.
[[gnu::always_inline]] inline Value peek(Value value) { return thk_peek(value); }

/// The step that evaluates `value` and returns the result to the top frame.
[[gnu::always_inline]] inline Step evaluate(Mutator& mutator, Value value) {
  return detail::from_c(thk_evaluate_step(&mutator.registers(), value));
}

namespace detail {

template <class T, class = std::make_index_sequence<field_count<T>>>
struct CaseOf;

template <class T, std::size_t... Index>
struct CaseOf<T, std::index_sequence<Index...>> {
  template <class Point>
  [[gnu::always_inline]] static Step begin(const Point& point, Value value,
                                           FieldType<T, Index>... fields) {
    Registers& registers = point.mutator.registers();
    if constexpr (Point::interrupts == Interrupts::served) poll_keeping(point, value, fields...);
    if (!thk_frame_fits(&registers, FrameAccess<T>::bytes)) [[unlikely]] {
      FrameAccess<T>::write(claim_frame(point, FrameAccess<T>::bytes, value, fields...), fields...);
      return {evaluate_slowly, value};
    }
    // Before any store, so that the compiler can share this with the caller's own peek().
    value = peek(value);
    Code* code = value.is_evaluated() ? info_of<T>().entry()
                                      : pointer_to<Closure>(value.bits())->info().entry();
    registers.sp -= FrameAccess<T>::bytes;
    FrameAccess<T>::write(registers.sp, fields...);
    return {code, value};
  }
};

}  // namespace detail

/// Pushes a frame, and gives the step that evaluates `value` for it: the start of a `case`.
/// A safe point, which keeps `value`.
template <detail::FrameType T>
[[gnu::always_inline]] inline Step evaluate_for(Site auto&& site, Value value, auto&&... fields) {
  return detail::CaseOf<T>::begin(detail::safe_point(site), value, fields...);
}

namespace detail {

/// Takes the place of an update frame while hand-written code computes the thunk.
struct RestartFrame : Frame {
  Value thunk;
  static Code entry;
};

struct Claim {
  Value thunk;
  bool won;
};

/// Makes room for the frame, which may collect, and claims the thunk if it is still to be had.
Claim claim_thunk_slowly(Mutator& mutator, Value thunk, Info frame);
Value force_slowly(Mutator& mutator, std::span<Value> kept, Value value);

template <class T>
[[gnu::always_inline]] inline Step enter_thunk(Mutator& mutator, Value self) {
  constexpr bool gives_step = std::same_as<decltype(std::declval<T&>().compute(mutator)), Step>;
  using Update = std::conditional_t<gives_step, UpdateFrame, RestartFrame>;
  if (!thk_try_to_claim(&mutator.registers(), self, gives_step)) [[unlikely]] {
    const Claim claim = claim_thunk_slowly(mutator, self, info_of<Update>());
    if (!claim.won) return {evaluate_slowly, claim.thunk};
    self = claim.thunk;
  }

  T fields = payload_of<T>(self.bits());
  constexpr InfoTable table = description<T>;
  if constexpr (gives_step) {
    thk_take_fields(&mutator.registers(), self, table.payload_words, table.pointer_mask);
    return fields.compute(mutator);
  } else {
    const Value value = fields.compute(mutator);
    expect_frame<RestartFrame>(mutator);
    return from_c(
        thk_finish_thunk(&mutator.registers(), value, table.payload_words, table.pointer_mask));
  }
}

struct Selector : OfKind<Kind::selector> {
  /// As `field`, this selects the selectee itself. Only the collector makes those.
  static constexpr std::uint16_t whole = UINT16_MAX;

  Value selectee;
  std::uint16_t field;
  /// The collection that last tried to evaluate it.
  std::uint16_t tried_in;

  Step compute(Mutator& mutator);
  static Code entry;
};

[[noreturn, gnu::cold]] void throw_bad_selector(std::size_t field);

}  // namespace detail

/// Evaluates `value`. If it has a tag, that is one inline test; otherwise this is a safe point,
/// and throws what the evaluation raises.
[[gnu::always_inline]] inline Value force(Site auto&& site, Value value) {
  if (value.is_evaluated()) [[likely]] {
    return value;
  }
  const auto point = detail::safe_point(site);
  if constexpr (decltype(point)::interrupts == Interrupts::served)
    detail::poll_keeping(point, value);
  // The thunk is not kept, or it would hold on to all that its value leads to.
  return detail::call_spilling<detail::force_slowly>(point, detail::Variables<>{}, value);
}

/// A thunk for one field of `selectee`, which must evaluate to a constructor that is never stored
/// into. Once that has been evaluated, the next collection selects the field and drops the rest.
/// Throws std::out_of_range past field 65,534, and when forced if the field holds no value.
[[gnu::always_inline]] inline Value make_selector(Site auto&& site, Value selectee,
                                                  std::size_t field) {
  if (field >= detail::Selector::whole) detail::throw_bad_selector(field);
  return make<detail::Selector>(site, selectee, static_cast<std::uint16_t>(field),
                                std::uint16_t{0});
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

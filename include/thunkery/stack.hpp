// The mutator's precise stack: roots for hand-written code, frames for generated code.
#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <utility>

#include "thunkery/allocate.hpp"
#include "thunkery/detail/holder.hpp"
#include "thunkery/entry.hpp"
#include "thunkery/safe_point.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// The base of a return frame. Its fields are those of a constructor, and its entry code runs
/// when a value is returned to it:
///
///   struct AddHead : Frame { Int head; static Code entry; };
///   THUNKERY_ENTRY(AddHead, mutator, tail) {
///     const auto [head] = pop<AddHead>(mutator);
///     return return_value(mutator, make<Cons>(mutator, head, tail.as<Cons>()));
///   }
struct Frame {
  static constexpr Kind kind = Kind::frame;
};

namespace detail {

template <class T>
concept FrameType = T::kind == Kind::frame&& HasEntry<T>;

struct RootFrame : Frame {
  Value value;
  static Code entry;
};

/// Both return the new top of the stack, with `bytes` to fill in there. Only the second collects.
[[gnu::cold]] Address push_root_slowly(Mutator& mutator);
[[gnu::cold]] Address push_slowly(Mutator& mutator, std::span<Value> kept, std::size_t bytes);

[[gnu::cold]] void uncover_frame(Mutator& mutator, Info wanted);

inline Closure& top_frame(Mutator& mutator) { return *pointer_to<Closure>(mutator.registers().sp); }

/// Returns the new top of the stack, with `bytes` to fill in there.
template <class Point, class... Fields>
[[gnu::always_inline]] inline Address claim_frame(const Point& point, std::size_t bytes,
                                                  Fields&... fields) {
  Registers& registers = point.mutator.registers();
  if constexpr (Point::interrupts == Interrupts::served) poll_keeping(point, fields...);
  Address top = registers.sp - bytes;
  if (!thk_frame_fits(&registers, bytes)) [[unlikely]] {
    top = call_spilling<push_slowly>(point, Variables<Fields...>{fields...}, bytes);
  }
  return thk_lower_sp(&registers, top);
}

/// Returns the top frame, which must be a `T`.
template <class T>
[[gnu::always_inline]] inline Address expect_frame(Mutator& mutator) {
  if (!thk_top_frame_is(&mutator.registers(), info_of<T>())) [[unlikely]] {
    uncover_frame(mutator, info_of<T>());
  }
  return mutator.registers().sp;
}

template <class T, class = std::make_index_sequence<field_count<T>>>
struct FrameAccess;

// Fields are copied as bytes because a frame is aligned only to a word.
template <class T, std::size_t... Index>
struct FrameAccess<T, std::index_sequence<Index...>> {
  static constexpr std::size_t bytes = words_of<T> * word_size;

  template <class Point>
  [[gnu::always_inline]] static void push(const Point& point, FieldType<T, Index>... fields) {
    write(claim_frame(point, bytes, fields...), fields...);
  }

  [[gnu::always_inline]] static void write(Address top, FieldType<T, Index>... fields) {
    Closure::create(top, info_of<T>());
    (write_field<Index>(top, fields), ...);
  }

  [[gnu::always_inline]] static T pop(Mutator& mutator) {
    expect_frame<T>(mutator);
    return read(thk_raise_sp(&mutator.registers(), bytes));
  }

  [[gnu::always_inline]] static T read([[maybe_unused]] Address top) {
    return T{{}, read_field<Index>(top)...};
  }

 private:
  template <std::size_t I>
  static void* field(Address top) {
    return pointer_to<void>(top + word_size + field_offset<T, I>);
  }
  template <std::size_t I>
  [[gnu::always_inline]] static void write_field(Address top, FieldType<T, I> value) {
    // A copy of bytes might change anything, so the compiler would reload the mutator after it.
    if constexpr (size_of<FieldType<T, I>> == word_size) {
      *static_cast<Word*>(field<I>(top)) = std::bit_cast<Word>(value);
    } else {
      std::memcpy(field<I>(top), &value, size_of<FieldType<T, I>>);
    }
  }
  template <std::size_t I>
  static FieldType<T, I> read_field(Address top) {
    FieldType<T, I> copy;
    std::memcpy(&copy, field<I>(top), size_of<FieldType<T, I>>);
    return copy;
  }
};

}  // namespace detail

/// Keeps a value alive and up to date while it is in scope. Making one never collects; it throws
/// HeapExhausted if the stack cannot grow.
template <detail::ValueType V = Value>
class Root : public detail::Holder<Root<V>, V> {
 public:
  [[gnu::always_inline]] explicit Root(Mutator& mutator, V value = {}) : mutator_{mutator} {
    detail::Registers& registers = mutator.registers();
    const Address top = thk_frame_fits(&registers, THK_VALUE_FRAME_BYTES)
                            ? registers.sp - THK_VALUE_FRAME_BYTES
                            : detail::push_root_slowly(mutator);
    root_ = thk_push_root_at(&registers, top, value);
  }
  [[gnu::always_inline]] ~Root() { thk_root_pop(&mutator_.registers(), root_); }
  Root(const Root&) = delete;
  static void* operator new(std::size_t) = delete;

  Root& operator=(V value) {
    thk_root_set(&mutator_.registers(), root_, value);
    return *this;
  }
  Root& operator=(const Root& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    *this = other.get();
    return *this;
  }

  [[nodiscard]] V get() const { return std::bit_cast<V>(thk_root_get(root_)); }

 private:
  Mutator& mutator_;
  thk_root root_;
};

template <class Other, class V>
Root(Mutator&, const detail::Holder<Other, V>&) -> Root<V>;

/// Pushes a frame, from its fields. A safe point: growing the stack may collect.
template <detail::FrameType T>
[[gnu::always_inline]] inline void push(Site auto&& site, auto&&... fields) {
  detail::FrameAccess<T>::push(detail::safe_point(site), fields...);
}

/// Pops the top frame and returns its fields. A frame's entry code does this first.
/// Throws std::logic_error if another frame, or a live Root, is on top.
template <detail::FrameType T>
[[gnu::always_inline]] inline T pop(Mutator& mutator) {
  return detail::FrameAccess<T>::pop(mutator);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

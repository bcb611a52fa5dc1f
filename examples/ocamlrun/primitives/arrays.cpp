// Arrays. One of floats holds them unboxed, so generic code looks at the tag.
#include <algorithm>
#include <cstring>

#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

bool is_real_array(Value array) { return closure_of(array).info() == real_array_table; }

Value get_unchecked(Mutator& mutator, Value array, std::size_t index) {
  return is_real_array(array) ? box(mutator, reals_of(array)[index]) : fields_of(array)[index];
}

void set_unchecked(Mutator& mutator, Value array, std::size_t index, Value element) {
  if (is_real_array(array)) {
    reals_of(array)[index] = unbox<double>(element);
  } else {
    set_field(mutator, array, index, element);
  }
}

Value get_checked(Mutator& mutator, Value array, std::size_t index) {
  check_bounds(index, size_of(array));
  return get_unchecked(mutator, array, index);
}

void set_checked(Mutator& mutator, Value array, std::size_t index, Value element) {
  check_bounds(index, size_of(array));
  set_unchecked(mutator, array, index, element);
}

Value create_reals(Mutator& mutator, std::size_t length) {
  if (length > max_block_size) throw_invalid_argument("Float.Array.create");
  return make_blank_reals(mutator, length);
}

void fill_array(Mutator& mutator, Value array, std::size_t start, std::size_t count,
                Value element) {
  for (std::size_t i = start; i < start + count; ++i) set_unchecked(mutator, array, i, element);
}

Value make_uniform_array(Mutator& mutator, std::size_t length, Value element) {
  if (length > max_block_size) throw_invalid_argument("Array.make");
  if (!is_boxed<double>(element)) {
    return make_filled_block(mutator, BlockTag::plain, length, element);
  }
  const auto real = unbox<double>(element);
  const Value array = make_blank_reals(mutator, length);
  std::fill_n(reals_of(array).data(), length, real);
  return array;
}

/// For an array literal whose type ocamlc did not know.
Value unbox_if_reals(Mutator& mutator, Rooted literal) {
  const std::size_t length = size_of(literal);
  if (length == 0 || !is_boxed<double>(fields_of(literal)[0])) return literal;
  const Value array = make_blank_reals(mutator, length);
  std::transform(fields_of(literal).begin(), fields_of(literal).end(), reals_of(array).begin(),
                 unbox<double>);
  return array;
}

void blit_array(Mutator& mutator, Value from, std::size_t from_start, Value to,
                std::size_t to_start, std::size_t count) {
  if (!is_real_array(to)) return copy_fields(mutator, from, from_start, to, to_start, count);
  if (count == 0) return;
  std::memmove(&reals_of(to)[to_start], &reals_of(from)[from_start], count * sizeof(double));
}

/// Joins pieces of arrays. `for_each_piece(use)` calls `use(array, start, count)` on each, and is
/// called again after allocating, so it must reach them from roots.
Value gather(Mutator& mutator, auto for_each_piece) {
  std::size_t length = 0;
  bool has_reals = false;
  for_each_piece([&](Value array, std::size_t /*start*/, std::size_t count) {
    length += count;
    has_reals |= is_real_array(array);
  });
  if (length == 0) return atom(BlockTag::plain);

  const thunkery::Blank blank =
      has_reals ? make_blank(mutator, real_array_table, length * sizeof(double))
                : make_blank(mutator, block_table(BlockTag::plain, length), length);
  Value* next = blank.fields;
  for_each_piece([&](Value array, std::size_t start, std::size_t count) {
    next = std::copy_n(closure_of(array).fields() + start, count, next);
  });
  return value_of(blank);
}

Value sub_array(Mutator& mutator, Rooted array, std::size_t start, std::size_t count) {
  return gather(mutator, [&](auto use) { use(array, start, count); });
}

Value append_arrays(Mutator& mutator, Rooted first, Rooted second) {
  return gather(mutator, [&](auto use) {
    for (const Value array : {first, second}) use(array, 0, size_of(array));
  });
}

Value concat_arrays(Mutator& mutator, Rooted arrays) {
  return gather(mutator, [&](auto use) {
    for (Value list = arrays; list.is_pointer(); list = field_at(list, 1)) {
      use(field_at(list, 0), 0, size_of(field_at(list, 0)));
    }
  });
}

}  // namespace

void add_array_primitives(Primitives& primitives) {
  for (const std::string prefix : {"caml_array_", "caml_floatarray_"}) {
    primitives.add<get_checked>(prefix + "get");
    primitives.add<set_checked>(prefix + "set");
    primitives.add<get_unchecked>(prefix + "unsafe_get");
    primitives.add<set_unchecked>(prefix + "unsafe_set");
    primitives.add<blit_array>(prefix + "blit");
  }
  primitives.add<make_uniform_array>("caml_make_vect");
  primitives.add<unbox_if_reals>("caml_make_array");
  primitives.add<create_reals>("caml_floatarray_create");
  primitives.add<create_reals>("caml_make_float_vect");
  primitives.add<fill_array>("caml_array_fill");
  primitives.add<sub_array>("caml_array_sub");
  primitives.add<append_arrays>("caml_array_append");
  primitives.add<concat_arrays>("caml_array_concat");
}

}  // namespace ocamlrun

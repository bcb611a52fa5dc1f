// Obj, Lazy, objects, and the placeholders of `let rec`: what builds or changes a block by hand.
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <vector>

#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

/// Obj.int_tag.
constexpr int tag_of_integers = 1000;

Value new_block(Mutator& mutator, std::uint8_t number, std::size_t size) {
  const auto tag = static_cast<BlockTag>(number);
  if (size > max_block_size) throw_invalid_argument("Obj.new_block");
  if (holds_values(tag)) return make_filled_block(mutator, tag, size);
  if (tag == BlockTag::real_array) return make_blank_reals(mutator, size);
  if (tag == BlockTag::real && size == 1) return box(mutator, 0.0);
  if (tag == BlockTag::string && size != 0) return make_blank_string(mutator, size * word_size - 1);
  throw_invalid_argument("Obj.new_block");
}

/// Gives a block of values another tag, and no more fields than it has. A long block stays long.
void reshape_block(Mutator& mutator, Value block, BlockTag tag, std::size_t size) {
  const bool is_long = closure_of(block).info()->has_length();
  if (is_long) shrink(mutator, block, size);
  change_constructor(mutator, block, block_table(tag, is_long ? max_block_size : size));
}

void set_tag(Mutator& mutator, Value block, std::uint8_t number) {
  const auto tag = static_cast<BlockTag>(number);
  if (tag == tag_of(block)) return;
  if (!holds_values(tag) || !holds_values(tag_of(block)) || size_of(block) == 0) {
    throw_invalid_argument("Obj.set_tag");
  }
  reshape_block(mutator, block, tag, size_of(block));
}

Value with_tag(Mutator& mutator, std::uint8_t number, Value block) {
  if (size_of(block) == 0) return new_block(mutator, number, 0);
  const Value copy = duplicate(mutator, block);
  set_tag(mutator, copy, number);
  return copy;
}

void truncate_block(Mutator& mutator, Value block, std::size_t size) {
  const BlockTag tag = tag_of(block);
  if (size == 0 || size > size_of(block) || !(holds_values(tag) || tag == BlockTag::real_array)) {
    throw_invalid_argument("Obj.truncate");
  }
  if (holds_values(tag)) return reshape_block(mutator, block, tag, size);
  shrink(mutator, block, size * sizeof(double));
}

void make_forward(Mutator& mutator, Value lazy, Value result) {
  set_field(mutator, lazy, 0, result);
  reshape_block(mutator, lazy, BlockTag::forward, 1);
}

// `let rec x = e` makes a placeholder for x, computes e, and turns the placeholder into a copy of
// that. ocamlc gives the size that OCaml's own runtime needs, which for a function is never less
// than it is here.

Value make_placeholder(Mutator& mutator, std::size_t size) {
  return make_filled_block(mutator, BlockTag::plain, size);
}

void fill_placeholder(Mutator& mutator, Value placeholder, Value actual) {
  if (size_of(actual) == 0) return;
  if (tag_of(actual) == BlockTag::real_array) {
    std::copy_n(reals_of(actual).data(), size_of(actual), reals_of(placeholder).data());
    return;
  }
  reshape_block(mutator, placeholder, tag_of(actual), size_of(actual));
  copy_fields(mutator, actual, 0, placeholder, 0, size_of(actual));
}

/// Counted as OCaml's own runtime would lay the blocks out.
std::size_t reachable_words(Value root) {
  std::size_t words = 0;
  absl::flat_hash_set<Word> seen;
  for (std::vector pending{root}; !pending.empty();) {
    const Value value = pending.back();
    pending.pop_back();
    if (value.is_immediate() || size_of(value) == 0 || !seen.insert(value.bits()).second) continue;
    words += 1 + size_of(value);
    if (tag_of(value) < BlockTag::abstract) {
      pending.insert(pending.end(), fields_of(value).begin(), fields_of(value).end());
    }
  }
  return words;
}

}  // namespace

void add_object_primitives(Primitives& primitives) {
  primitives.add("caml_obj_tag", [](Value value) {
    return value.is_immediate() ? tag_of_integers : static_cast<int>(tag_of(value));
  });
  primitives.add<new_block>("caml_obj_block");
  primitives.add<duplicate>("caml_obj_dup");
  primitives.add<set_tag>("caml_obj_set_tag");
  primitives.add<with_tag>("caml_obj_with_tag");
  primitives.add<truncate_block>("caml_obj_truncate");
  primitives.add<reachable_words>("caml_obj_reachable_words");

  primitives.add<make_forward>("caml_obj_make_forward");
  primitives.add("caml_lazy_make_forward", [](Mutator& mutator, Value result) {
    return make_block(mutator, BlockTag::forward, result);
  });

  primitives.add<make_placeholder>("caml_alloc_dummy");
  primitives.add<make_placeholder>("caml_alloc_dummy_function");
  primitives.add<make_placeholder>("caml_alloc_dummy_infix");
  primitives.add<make_blank_reals>("caml_alloc_dummy_float");
  primitives.add<fill_placeholder>("caml_update_dummy");

  primitives.add("caml_fresh_oo_id", [](Runtime& runtime) { return runtime.next_object_id++; });
  primitives.add("caml_set_oo_id", [](Runtime& runtime, Value object) {
    runtime.give_new_id(object);
    return object;
  });
  primitives.add<find_public_method>("caml_get_public_method");
}

}  // namespace ocamlrun

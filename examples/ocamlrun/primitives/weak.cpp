// Weak arrays and ephemerons. OCaml's are mutable and have any number of keys, while the heap's
// have one and never change. So OCaml's is a block whose fields are the heap's, or `none`:
//
//   | unused | data | key 0 | key 1 ...
//
// A key is a weak pointer. The data is at the end of a chain with a link for each key that is set,
// so it lives just as long as they all do. Changing a key makes the chain again.
#include <optional>

#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

using thunkery::Ephemeron;

constexpr std::size_t data_field = 1;
constexpr std::size_t first_key_field = 2;

/// Follows a weak pointer or a chain. No OCaml value is an Ephemeron, so the end is plain to see.
std::optional<Value> follow(Value link) {
  if (link.is_immediate()) return std::nullopt;
  std::optional<Value> target = link;
  while (target && target->is<Ephemeron>()) target = target->as<Ephemeron>()->value();
  return target;
}

std::optional<Value> key_of(Value ephemeron, std::size_t index) {
  return follow(fields_of(ephemeron)[first_key_field + index]);
}

std::optional<Value> data_of(Value ephemeron) { return follow(fields_of(ephemeron)[data_field]); }

void unset_data(Mutator& mutator, Value ephemeron) {
  set_field(mutator, ephemeron, data_field, none);
}

void set_data(Mutator& mutator, Rooted ephemeron, Value data) {
  // An immediate never dies. This link tells data that is an integer from none.
  Value chain = make_ephemeron(mutator, unit, data);
  for (std::size_t i = first_key_field; i < size_of(ephemeron); ++i) {
    if (const auto key = follow(fields_of(ephemeron)[i])) {
      chain = make_ephemeron(mutator, *key, chain);
    }
  }
  set_field(mutator, ephemeron, data_field, chain);
}

/// Calls `change`, which writes keys and may allocate, and ties the data to the new ones.
void change_keys(Mutator& mutator, Rooted ephemeron, auto change) {
  const std::optional<Value> found = data_of(ephemeron);
  const thunkery::Root data{mutator, found.value_or(none)};
  change();
  found ? set_data(mutator, ephemeron, data) : unset_data(mutator, ephemeron);
}

void set_key(Mutator& mutator, Rooted ephemeron, std::size_t index, Rooted key) {
  change_keys(mutator, ephemeron, [&] {
    const Value weak = make_weak(mutator, key);
    set_field(mutator, ephemeron, first_key_field + index, weak);
  });
}

void unset_key(Mutator& mutator, Rooted ephemeron, std::size_t index) {
  change_keys(mutator, ephemeron,
              [&] { set_field(mutator, ephemeron, first_key_field + index, none); });
}

void blit_keys(Mutator& mutator, Rooted from, std::size_t from_start, Rooted to,
               std::size_t to_start, std::size_t count) {
  change_keys(mutator, to, [&] {
    copy_fields(mutator, from, first_key_field + from_start, to, first_key_field + to_start, count);
  });
}

void blit_data(Mutator& mutator, Value from, Rooted to) {
  const std::optional<Value> data = data_of(from);
  data ? set_data(mutator, to, *data) : unset_data(mutator, to);
}

Value create_ephemeron(Mutator& mutator, std::size_t keys) {
  if (keys > max_block_size - first_key_field) throw_invalid_argument("Weak.create");
  return make_filled_block(mutator, BlockTag::abstract, first_key_field + keys, none);
}

enum class Reading : bool { itself, copy };

template <Reading Mode>
Value as_option(Mutator& mutator, std::optional<Value> content) {
  if (!content) return none;
  const bool copies =
      Mode == Reading::copy && content->is_pointer() && tag_of(*content) != BlockTag::custom;
  return make_some(mutator, copies ? duplicate(mutator, *content) : *content);
}

template <Reading Mode>
Value get_key(Mutator& mutator, Value ephemeron, std::size_t index) {
  return as_option<Mode>(mutator, key_of(ephemeron, index));
}

template <Reading Mode>
Value get_data(Mutator& mutator, Value ephemeron) {
  return as_option<Mode>(mutator, data_of(ephemeron));
}

bool has_key(Value ephemeron, std::size_t index) { return key_of(ephemeron, index).has_value(); }

}  // namespace

void add_weak_primitives(Primitives& primitives) {
  primitives.add<create_ephemeron>("caml_ephe_create");
  primitives.add<create_ephemeron>("caml_weak_create");
  primitives.add<get_key<Reading::itself>>("caml_ephe_get_key");
  primitives.add<get_key<Reading::itself>>("caml_weak_get");
  primitives.add<get_key<Reading::copy>>("caml_ephe_get_key_copy");
  primitives.add<get_key<Reading::copy>>("caml_weak_get_copy");
  primitives.add<has_key>("caml_ephe_check_key");
  primitives.add<has_key>("caml_weak_check");
  primitives.add<blit_keys>("caml_ephe_blit_key");
  primitives.add<blit_keys>("caml_weak_blit");
  primitives.add<set_key>("caml_ephe_set_key");
  primitives.add<unset_key>("caml_ephe_unset_key");

  primitives.add<get_data<Reading::itself>>("caml_ephe_get_data");
  primitives.add<get_data<Reading::copy>>("caml_ephe_get_data_copy");
  primitives.add("caml_ephe_check_data",
                 [](Value ephemeron) { return data_of(ephemeron).has_value(); });
  primitives.add<blit_data>("caml_ephe_blit_data");
  primitives.add<set_data>("caml_ephe_set_data");
  primitives.add<unset_data>("caml_ephe_unset_data");
}

}  // namespace ocamlrun

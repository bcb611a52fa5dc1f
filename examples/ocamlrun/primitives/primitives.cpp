#include "primitives/primitives.hpp"

namespace ocamlrun {

Primitives::Primitives() {
  for (const auto add_family :
       {add_array_primitives, add_compare_primitives, add_digest_primitives, add_float_primitives,
        add_gc_primitives, add_hash_primitives, add_input_output_primitives, add_integer_primitives,
        add_lexer_primitives, add_marshal_primitives, add_object_primitives, add_parser_primitives,
        add_settings_primitives, add_string_primitives, add_system_primitives,
        add_weak_primitives}) {
    add_family(*this);
  }
}

Primitive Primitives::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : Primitive{};
}

[[gnu::noinline]] void Primitives::insert(std::string_view name, Primitive primitive) {
  by_name_.emplace(std::string{name}, primitive);
}

}  // namespace ocamlrun

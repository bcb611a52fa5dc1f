#include "runtime.hpp"

#include "errors.hpp"
#include "machine/translate.hpp"
#include "marshal/marshal.hpp"
#include "values/raw.hpp"

namespace ocamlrun {

Runtime::Runtime(const Executable& executable, const std::vector<std::string>& arguments,
                 std::size_t stack_limit_words)
    : stack{heap, stack_limit_words}, executable_name{arguments.front()} {
  load_globals(executable.data());
  program = translate(executable, global_array->size());
  argv = make_string_array(mutator, arguments);
}

void Runtime::load_globals(std::string_view marshalled) {
  Value initial;
  try {
    initial = unmarshal(*this, marshalled);
  } catch (const PredefinedException& error) {
    throw FatalError{"the DATA section is damaged: " + error.message.value_or("")};
  }
  if (!has_tag(initial, BlockTag::plain) || size_of(initial) < predefined_count) {
    throw FatalError{"the DATA section is not an array of globals"};
  }
  global_array =
      make_array(keeping(mutator, initial), size_of(initial), unit, thunkery::Placement::pinned);
  copy(mutator, global_array, 0, fields_of(initial));
  globals = global_array->elements().data();
}

void Runtime::serve_interrupts() {
  poll(mutator);
  finalisers.run_due();
}

Value Runtime::named_value(const std::string& name) const {
  const auto found = named_values.find(name);
  return found != named_values.end() ? found->second.get() : none;
}

Value make_string_array(Mutator& mutator, const std::vector<std::string>& texts) {
  const thunkery::Root array{mutator, make_filled_block(mutator, BlockTag::plain, texts.size())};
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Value string = make_string(mutator, texts[i]);
    set_field(mutator, array, i, string);
  }
  return array;
}

}  // namespace ocamlrun

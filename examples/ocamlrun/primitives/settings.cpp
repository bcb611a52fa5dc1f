// What a program asks of the runtime itself, or tells it, through Sys, Callback and Printexc.
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

void add_configuration_primitives(Primitives& primitives) {
  constexpr int word_bits = 64;
  primitives.add("caml_sys_get_config", [](Mutator& mutator) {
    return make_record(mutator, std::string{"Unix"}, int{word_bits}, /*big_endian=*/false);
  });
  primitives.add("caml_sys_const_word_size", [] { return word_bits; });
  primitives.add("caml_sys_const_int_size", [] { return word_bits - 1; });
  primitives.add("caml_sys_const_max_wosize", [] { return max_block_size; });
  primitives.add("caml_sys_const_backend_type", [] { return /*Bytecode*/ 1; });
  primitives.add("caml_sys_const_ostype_unix", [] { return true; });
  for (const std::string fact :
       {"ostype_win32", "ostype_cygwin", "big_endian", "naked_pointers_checked"}) {
    primitives.add("caml_sys_const_" + fact, [] { return false; });
  }
  primitives.add("caml_runtime_variant", [] { return std::string{}; });
  primitives.add("caml_runtime_parameters", [](Runtime& runtime) {
    return "l=" + std::to_string(runtime.stack.limit_words());
  });
  primitives.add("caml_ml_enable_runtime_warnings",
                 [](Runtime& runtime, bool is_on) { runtime.gives_warnings = is_on; });
  primitives.add("caml_ml_runtime_warnings_enabled",
                 [](Runtime& runtime) { return runtime.gives_warnings; });
  primitives.add(
      "caml_register_named_value", [](Runtime& runtime, std::string_view name, Value value) {
        runtime.named_values[std::string{name}] = thunkery::Handle<>{runtime.heap, value};
      });
}

/// No backtrace is recorded, so each is the empty array, of frames or of their places.
void add_backtrace_primitives(Primitives& primitives) {
  const auto empty = [] { return atom(BlockTag::plain); };
  primitives.add("caml_get_exception_raw_backtrace", empty);
  primitives.add("caml_get_current_callstack", empty);
  primitives.add("caml_convert_raw_backtrace", empty);
  primitives.add("caml_restore_raw_backtrace", [] {});
  primitives.add("caml_raw_backtrace_slot", [] {
    throw_invalid_argument("Printexc.get_raw_backtrace_slot: index out of bounds");
  });
  primitives.add("caml_ml_debug_info_status", [] { return 0; });
  primitives.add("caml_record_backtrace",
                 [](Runtime& runtime, bool is_on) { runtime.records_backtraces = is_on; });
  primitives.add("caml_backtrace_status",
                 [](Runtime& runtime) { return runtime.records_backtraces; });
}

}  // namespace

void add_settings_primitives(Primitives& primitives) {
  add_configuration_primitives(primitives);
  add_backtrace_primitives(primitives);
}

}  // namespace ocamlrun

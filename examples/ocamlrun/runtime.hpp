// Everything that one running OCaml program has.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "executable.hpp"
#include "machine/program.hpp"
#include "machine/value_stack.hpp"
#include "primitives/channel.hpp"
#include "primitives/finalisers.hpp"
#include "primitives/signals.hpp"
#include "values/blocks.hpp"

namespace ocamlrun {

class Runtime {
 public:
  /// Loads the program, whose Sys.argv is `arguments`. Throws FatalError.
  Runtime(const Executable& executable, const std::vector<std::string>& arguments,
          std::size_t stack_limit_words);

  /// Runs the signal handlers and finalisers that are due. They may collect, and raise.
  [[gnu::noinline]] void serve_interrupts();

  /// What Callback.register was given under this name, or else `none`.
  [[nodiscard]] Value named_value(const std::string& name) const;

  void give_new_id(Value object) {
    set_field(mutator, object, object_id_field, integer(next_object_id++));
  }

  // The heap comes first, because it must outlive every root.
  thunkery::Heap heap;
  Mutator mutator{heap};
  ValueStack stack;

  /// Pinned, so that `globals` stays good. As a closure, it costs a minor collection only the
  /// slots that were written.
  thunkery::Handle<thunkery::Ref<thunkery::Array>> global_array{heap};
  const Value* globals = nullptr;
  Program program;

  std::string executable_name;
  thunkery::Handle<> argv{heap};
  absl::flat_hash_map<std::string, thunkery::Handle<>> named_values;
  /// Of objects and of the constructors of exceptions.
  Int next_object_id = 0;
  OpenChannels open_channels;
  Signals signals{*this};
  Finalisers finalisers{*this};

  // Settings that the program can read back, and that change nothing here.
  thunkery::Handle<> gc_control{heap};
  bool records_backtraces = false;
  bool gives_warnings = false;
  bool traces_parsers = false;

 private:
  void load_globals(std::string_view marshalled);
};

/// An array of copies of `texts`.
Value make_string_array(Mutator& mutator, const std::vector<std::string>& texts);

}  // namespace ocamlrun

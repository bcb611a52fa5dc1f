// Sys.signal. The heap counts signals and zeroes its limit, and the interpreter polls.
#pragma once

#include <map>
#include <optional>

#include "values/blocks.hpp"

namespace ocamlrun {

class Runtime;

class Signals {
 public:
  explicit Signals(Runtime& runtime) : runtime_{runtime} {}

  /// Takes a Sys.signal_behavior, and returns the previous one.
  Value set_behaviour(Int ocaml_number, Value behaviour);

  /// Runs handlers until `descriptor` can be read. A read by itself would be restarted after a
  /// signal, and so keep them waiting.
  void wait_for_input(int descriptor);

 private:
  struct Handled {
    /// A Signal_handle.
    thunkery::Handle<> behaviour;
    std::optional<thunkery::SignalHandler> handler;
  };

  void handle(int signal, Value behaviour);

  Runtime& runtime_;
  /// By the system's number.
  std::map<int, Handled> handled_;
};

}  // namespace ocamlrun

#include "machine/interpreter.hpp"

#include <absl/cleanup/cleanup.h>

#include <new>
#include <optional>
#include <stdexcept>
#include <utility>

#include "machine/handlers.hpp"
#include "values/raw.hpp"

namespace ocamlrun {
namespace {

Value make_exception(Runtime& runtime, const PredefinedException& exception) {
  Rooted constructor = runtime.globals[static_cast<std::size_t>(exception.constructor)];
  if (!exception.message) return constructor;
  const Value message = make_string(runtime.mutator, *exception.message);
  return make_block(runtime.mutator, BlockTag::plain, constructor, message);
}

/// Runs until a Stop, turning what is thrown on the way into OCaml's exceptions.
void execute_catching(Runtime& runtime, std::size_t start, Value accu) {
  ValueStack& stack = runtime.stack;
  std::optional<PredefinedException> thrown;
  while (true) {
    try {
      if (thrown) accu = make_exception(runtime, *std::exchange(thrown, std::nullopt));
      return execute({runtime, &runtime.program.code[start], stack.top, accu, unit, integer(0)});
    } catch (const thunkery::Raised& raised) {
      accu = raised.value();
    } catch (const PredefinedException& exception) {
      thrown = exception;
    } catch (const std::bad_alloc&) {
      thrown = {Predefined::out_of_memory, std::nullopt};
    } catch (const std::length_error&) {
      thrown = {Predefined::out_of_memory, std::nullopt};
    }
    // The thrower may not have saved the registers, but all is well from the handler's frame up.
    stack.top = stack.trap;
    start = runtime.program.raise;
  }
}

/// The code at `start` pushes a handler that stops. It also stops, with that handler still pushed,
/// when it has its result.
Value run_from(Runtime& runtime, std::size_t start, Value accu) {
  ValueStack& stack = runtime.stack;
  Value* const outer_trap = stack.trap;
  const absl::Cleanup unwind = [&, top = stack.top] {
    stack.top = top;
    stack.trap = outer_trap;
  };
  execute_catching(runtime, start, accu);
  if (stack.trap == outer_trap) throw thunkery::Raised{runtime.mutator, *stack.top};
  return *stack.top;
}

}  // namespace

void run_program(Runtime& runtime) { run_from(runtime, runtime.program.main, unit); }

Value call_function(Runtime& runtime, Value function, Value argument) {
  *--runtime.stack.top = argument;
  const absl::Cleanup pop = [&] { ++runtime.stack.top; };
  return run_from(runtime, runtime.program.callback, function);
}

}  // namespace ocamlrun

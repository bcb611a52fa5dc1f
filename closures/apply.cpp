// Applying a function whose arity is not known to match.
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "closures/errors.hpp"
#include "thunkery/exception.hpp"
#include "thunkery/function.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

using detail::Arguments;
using detail::arguments_bytes;
using detail::PartialApplication;
using detail::put_arguments;

std::span<const Value> arguments_on_top(Mutator& mutator) {
  const Closure& frame = *pointer_to<Closure>(detail::expect_frame<Arguments>(mutator));
  return {frame.fields(), frame.length()};
}

/// Replaces the arguments on top by a partial application of `function` to them.
Step apply_partially(Mutator& mutator, Value function) {
  const std::size_t given = arguments_on_top(mutator).size();
  const bool extends = function.is<PartialApplication>();
  const std::size_t held = extends ? function.closure()->length() : 1;
  const Closure* result = detail::claim_sequence(keeping(mutator), info_of<PartialApplication>(),
                                                 detail::description<PartialApplication>,
                                                 held + given, Placement::movable, function);
  put_arguments({extends ? function.closure()->fields() : &function, held}, result->fields());
  put_arguments(detail::pop_arguments(mutator, given), result->fields() + held);
  return return_value(mutator, Ref<PartialApplication>::to(result));
}

/// Leaves the function's own arguments on top: those that it holds, if it is a partial
/// application, and `wanted` more. Any others wait under them for its result.
Step saturate(Mutator& mutator, Value function, std::size_t wanted) {
  const bool partial = function.is<PartialApplication>();
  const std::size_t held = partial ? function.closure()->length() - 1 : 0;
  const detail::TakenArguments taken{mutator};
  const std::span<Value> given = taken.values();
  if (given.size() > wanted)
    detail::push_arguments(keeping(mutator), given.subspan(wanted), function);

  const Address top =
      detail::claim_frame(keeping(mutator), arguments_bytes(held + wanted), function);
  Value* own = Closure::create(top, info_of<Arguments>(), held + wanted)->fields();
  put_arguments(given.first(wanted), own + held);
  if (!partial) return enter(function);
  put_arguments({function.closure()->fields() + 1, held}, own);
  return enter(function.closure()->fields()[0]);
}

std::size_t function_arity(const Closure& function) {
  const std::size_t in_table = function.info()->index;
  return in_table != 0 ? in_table : function.raw_fields()[0];
}

[[noreturn]] void throw_not_applicable(Value value, std::size_t count) {
  const bool is_function = value.is_pointer() && value.closure()->info()->kind == Kind::function;
  throw std::invalid_argument{
      is_function ? absl::StrFormat("thunkery: the arity of %s is %d, and must be from 1 to %d",
                                    name_of(value), arity(value), max_arguments)
                  : absl::StrFormat("thunkery: %s is not a function, but was given %d argument%s",
                                    name_of(value), count, count == 1 ? "" : "s")};
}

}  // namespace

std::size_t arity(Value value) {
  value = peek(value);
  if (value.is_immediate()) return 0;
  const Closure& closure = *value.closure();
  if (closure.info()->kind == Kind::function) return function_arity(closure);
  if (!value.is<PartialApplication>()) return 0;
  return function_arity(*closure.fields()[0].closure()) - (closure.length() - 1);
}

THUNKERY_ENTRY(detail::Arguments, mutator, function) {
  function = peek(function);
  if (!function.is_evaluated()) return enter(function);
  const std::size_t given = arguments_on_top(mutator).size();
  const std::size_t wanted = arity(function);
  if (wanted == 0 || wanted > max_arguments) throw_not_applicable(function, given);
  if (given < wanted) return apply_partially(mutator, function);
  if (given == wanted && !function.is<PartialApplication>()) return enter(function);
  return saturate(mutator, function, wanted);
}

THUNKERY_ENTRY(detail::CallFrame, mutator, argument) {
  const Value function = pop<detail::CallFrame>(mutator).function;
  return call(mutator, function, argument);
}

detail::TakenArguments::TakenArguments(Mutator& mutator)
    : keep_{mutator.registers(), take(mutator)} {}

std::span<Value> detail::TakenArguments::take(Mutator& mutator) {
  const std::size_t count = arguments_on_top(mutator).size();
  if (count > few_.size()) many_.resize(count);
  const std::span<Value> values{count > few_.size() ? many_.data() : few_.data(), count};
  put_arguments(pop_arguments(mutator, count), values.data());
  return values;
}

void detail::check_arguments(std::span<const Value> arguments) {
  if (arguments.empty() || arguments.size() > max_arguments) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: a call passes from 1 to %d arguments, not %d", max_arguments, arguments.size())};
  }
  if (is_in_a_heap(arguments.data())) {
    throw std::invalid_argument{
        "thunkery: a call was given a span that lies in a heap, where a collection could move it; "
        "copy it out first"};
  }
}

// These two let go of their copies, which would otherwise keep a consumed stream alive.

Value detail::apply_to(Mutator& mutator, std::span<Value> function, std::span<Value> arguments) {
  return run(mutator, [&] { return call(mutator, std::exchange(function[0], {}), arguments); });
}

Value detail::apply_all(Mutator& mutator, std::span<Value> values) {
  return run(mutator, [&] {
    push_arguments(keeping(mutator), values.subspan(1), values[0]);
    const Step step = dispatch(values[0], values.size() - 1);
    std::fill(values.begin(), values.end(), Value{});
    return step;
  });
}

}  // namespace thunkery::inline THUNKERY_VARIANT

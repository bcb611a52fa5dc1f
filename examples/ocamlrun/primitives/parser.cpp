// The LALR automaton of a parser made by ocamlyacc. It is a coroutine of Parsing.yyparse, which
// reads tokens, runs actions and grows the stacks when asked to. All its state is in a record of
// that module's, and it allocates nothing.
#include <optional>

#include "primitives/packed_tables.hpp"
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

/// Parsing.parser_env.
enum class ParserField : std::uint8_t {
  states,
  values,
  starts,
  ends,
  capacity,
  stack_base,
  token,
  token_value,
  token_start,
  token_end,
  rule_top,
  rule_length,
  rule,
  top,
  state,
  /// After an error, how many tokens must be shifted before another is reported.
  quiet_shifts,
};

/// Parsing.parse_tables.
enum class ParseTable : std::uint8_t {
  constant_tokens = 1,
  block_tokens,
  rule_symbols,
  rule_lengths,
  only_reductions,
  default_gotos,
  shift_bases,
  reduce_bases,
  goto_bases,
  entries = 11,
  owners,
};

/// Parsing.parser_input.
enum class Reply : std::uint8_t {
  start,
  token_read,
  grown_for_shift,
  grown_for_reduction,
  action_done,
  error_detected,
};

/// Parsing.parser_output.
enum class Request : std::uint8_t {
  read_token,
  give_up,
  grow_for_shift,
  grow_for_reduction,
  run_action,
  report_error,
};

/// Each step either has a request to make, or leaves the automaton ready to advance.
class Parser {
 public:
  Parser(Mutator& mutator, Value tables, Value env)
      : tables_{mutator, tables}, env_{mutator, env} {}

  Request resume(Reply reply, Value argument) {
    std::optional<Request> request = take(reply, argument);
    while (!request) request = advance();
    return *request;
  }

 private:
  using enum ParserField;

  static constexpr Int no_token = -1;
  static constexpr Int end_token = 0;
  static constexpr Int error_token = 256;
  static constexpr Int shifts_to_recover = 3;

  std::optional<Request> take(Reply reply, Value argument) {
    switch (reply) {
      case Reply::start:
        env_.set(state, 0);
        env_.set(quiet_shifts, 0);
        break;
      case Reply::token_read:
        take_token(argument);
        break;
      case Reply::grown_for_shift:
        push_token();
        break;
      case Reply::grown_for_reduction:
        return Request::run_action;
      case Reply::action_done:
        push_result(argument);
        break;
      case Reply::error_detected:
        return recover();
    }
    return std::nullopt;
  }

  void take_token(Value read) {
    const bool has_value = read.is_pointer();
    env_.set(token, has_value
                        ? tables_.element(ParseTable::block_tokens, static_cast<Int>(tag_of(read)))
                        : tables_.element(ParseTable::constant_tokens, read.as_integer()));
    env_.set(token_value, has_value ? field_at(read, 0) : unit);
  }

  /// A base of 0 means an empty row.
  [[nodiscard]] std::optional<Int> look_up(ParseTable bases, Int row, Int column) const {
    const Int base = tables_.table(bases)[row];
    if (base == 0) return std::nullopt;
    return OverlaidRows{tables_.table(ParseTable::entries), tables_.table(ParseTable::owners)}.find(
        base + column, column);
  }

  std::optional<Request> advance() {
    const Int now = env_.number(state);
    if (const Int only = tables_.table(ParseTable::only_reductions)[now]) return reduce(only);
    const Int next = env_.number(token);
    if (next < 0) return Request::read_token;

    if (const auto target = look_up(ParseTable::shift_bases, now, next)) {
      env_.set(token, no_token);
      env_.set(quiet_shifts, std::max<Int>(env_.number(quiet_shifts) - 1, 0));
      return shift(*target);
    }
    if (const auto number = look_up(ParseTable::reduce_bases, now, next)) return reduce(*number);
    return env_.number(quiet_shifts) > 0 ? recover() : Request::report_error;
  }

  /// Enters a state, at a new top of the stacks. False if they must grow first.
  bool enter(Int new_state, Int new_top) {
    env_.set(state, new_state);
    env_.set(top, new_top);
    return new_top < env_.number(capacity);
  }

  void set_top_of(ParserField stack, Value value) {
    env_.set_element(stack, env_.number(top), value);
  }

  std::optional<Request> shift(Int target) {
    if (!enter(target, env_.number(top) + 1)) return Request::grow_for_shift;
    push_token();
    return std::nullopt;
  }

  void push_token() {
    set_top_of(states, env_[state]);
    set_top_of(values, env_[token_value]);
    set_top_of(starts, env_[token_start]);
    set_top_of(ends, env_[token_end]);
  }

  Request reduce(Int number) {
    const Int length = tables_.table(ParseTable::rule_lengths)[number];
    env_.set(rule, number);
    env_.set(rule_length, length);
    env_.set(rule_top, env_[top]);

    const Int below = env_.number(top) - length;
    const Int symbol = tables_.table(ParseTable::rule_symbols)[number];
    const Int target =
        look_up(ParseTable::goto_bases, symbol, env_.element(states, below).as_integer())
            .value_or(tables_.table(ParseTable::default_gotos)[symbol]);
    return enter(target, below + 1) ? Request::run_action : Request::grow_for_reduction;
  }

  /// The result starts where the rule's first symbol did, or is empty at the end of the last one.
  void push_result(Value result) {
    const Value end = env_.element(ends, env_.number(rule_top));
    set_top_of(states, env_[state]);
    set_top_of(values, result);
    set_top_of(ends, end);
    if (env_.number(top) > env_.number(rule_top)) set_top_of(starts, end);
  }

  /// Pops states until one can shift `error`. If that has just been done, drops the token instead.
  std::optional<Request> recover() {
    if (env_.number(quiet_shifts) == shifts_to_recover) {
      if (env_.number(token) == end_token) return Request::give_up;
      env_.set(token, no_token);
      return std::nullopt;
    }
    env_.set(quiet_shifts, shifts_to_recover);
    for (Int level = env_.number(top);; --level) {
      const Int candidate = env_.element(states, level).as_integer();
      if (const auto target = look_up(ParseTable::shift_bases, candidate, error_token)) {
        env_.set(top, level);
        return shift(*target);
      }
      if (level <= env_.number(stack_base)) return Request::give_up;
    }
  }

  RecordView<ParseTable> tables_;
  RecordView<ParserField> env_;
};

int resume_parser(Mutator& mutator, Value tables, Value env, std::uint8_t reply, Value argument) {
  return static_cast<int>(Parser{mutator, tables, env}.resume(static_cast<Reply>(reply), argument));
}

}  // namespace

void add_parser_primitives(Primitives& primitives) {
  primitives.add<resume_parser>("caml_parse_engine");
  primitives.add("caml_set_parser_trace", [](Runtime& runtime, bool is_on) {
    return std::exchange(runtime.traces_parsers, is_on);
  });
}

}  // namespace ocamlrun

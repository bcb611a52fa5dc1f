// C has no way to return into the middle of a function, so each block is cut into routines: C
// functions whose parameters are the live variables, and which end in a tail call or a step. One
// starts at each closure's body, after each statement that may wait, and after each attempt.
#include "emit.hpp"

#include <absl/algorithm/container.h>
#include <absl/strings/str_join.h>

#include <span>

#include "c_file.hpp"
#include "liveness.hpp"

namespace lazy {
namespace {

using Statements = std::span<const Statement>;

/// What is known at a point of the code.
struct Context {
  /// Variables that have been forced, and so have tags.
  AtomSet forced;
  /// The call to make if a match or a test fails.
  std::string on_failure;

  [[nodiscard]] bool has_value(const Atom* atom) const {
    return atom->is_evaluated || forced.contains(atom);
  }
};

struct Routine {
  std::string name;
  Atoms parameters;
  Statements statements;
  Context context;
  /// The function that it is the body of, if it is.
  const Statement* function = nullptr;
};

void check_count(Position at, std::size_t count) {
  if (count > max_values) {
    throw SourceError{at, "more than ", max_values, " variables are in use here at once"};
  }
}

Atoms locals_in(const AtomSet& needs, Position at, const Atom* except = nullptr) {
  Atoms locals;
  absl::c_copy_if(needs, std::back_inserter(locals), [&](const Atom* atom) {
    return atom->storage == Atom::Storage::local && atom != except;
  });
  check_count(at, locals.size());
  return locals;
}

Atoms live_before(const Statement& statement, const Atom* except = nullptr) {
  return locals_in(statement.needs, statement.at, except);
}

/// Arithmetic on immediates is cheaper than the thunk that would put it off. This gives the C that
/// tries it, if that is all that the thunk does: all that it evaluates must go into its result.
std::string shortcut_for(const Statement& thunk) {
  constexpr std::size_t most_statements = 8;
  if (thunk.op != Op::thunk || thunk.block.size() > most_statements) return "";
  std::map<const Atom*, std::string> computed;
  const auto text_of = [&](const Atom* atom) {
    return computed.contains(atom) ? computed[atom] : atom->c;
  };
  AtomSet unused;
  for (const Statement& each : thunk.block) {
    for (const Atom* operand : each.operands) unused.erase(operand);
    unused.insert(each.results.begin(), each.results.end());
    if (each.op == Op::give) return unused.empty() ? computed[each.operands[0]] : "";
    if (each.op == Op::compute) {
      const std::string text = absl::Substitute("$0($1, $2)", each.text, text_of(each.operands[0]),
                                                text_of(each.operands[1]));
      computed[each.results[0]] = text;
    } else if (each.op != Op::force || each.results != each.operands) {
      break;
    }
  }
  return "";
}

class Emitter {
 public:
  explicit Emitter(Program& program) : program_{program} {}

  std::string whole_program() {
    for (const Constructor& each : program_.constructors) out_.add_constructor(each);
    for (const ForeignFunction& each : program_.foreign_functions) out_.add_foreign_function(each);
    use(program_.main);
    while (!unwritten_statics_.empty()) {
      Statement& closure = *unwritten_statics_.front();
      unwritten_statics_.pop_front();
      owner_ = closure.results.front()->c;
      find_needs(closure);
      out_.add_static(closure);
      add_code(closure, {});
      for (; !routines_.empty(); routines_.pop_front()) write(routines_.front());
    }
    return out_.text(program_.main);
  }

 private:
  /// Only the statics that some code mentions are written.
  void use(const Atom* atom) {
    const auto found = program_.statics.find(atom);
    if (found != program_.statics.end() && used_.insert(atom).second) {
      unwritten_statics_.push_back(&found->second);
    }
  }

  std::string new_name(const char* role) { return absl::StrCat(owner_, "_", role, ++count_); }

  void add_code(const Statement& closure, const Context& outside) {
    for (const Atom* operand : closure.operands) use(operand);
    if (closure.block.empty()) return;
    const Atom* self = closure.results.front();
    const Atoms fields = live_before(closure);
    const Context inside{outside.forced, ""};
    if (closure.op == Op::thunk) {
      out_.add_thunk(self, fields, closure.needs);
      routines_.push_back({body_of(self), fields, closure.block, inside});
      return;
    }
    const Atoms parameters{closure.results.begin() + 1, closure.results.end()};
    check_count(closure.at, parameters.size());
    out_.add_function(self, parameters, fields, closure.needs);
    const bool is_local = self->storage == Atom::Storage::local;
    routines_.push_back(
        {body_of(self), is_local ? closure.results : parameters, closure.block, inside, &closure});
  }

  void write(const Routine& routine) {
    out_.open(routine.name, routine.parameters);
    if (routine.function != nullptr) start_function(*routine.function);
    write(routine.statements, routine.context);
    out_.line("}");
  }

  void start_function(const Statement& function) {
    const Atom* self = function.results.front();
    const Atoms parameters{function.results.begin() + 1, function.results.end()};
    out_.line("  if (lazy_must_bounce(m)) return lazy_bounce(m, $0, (thk_value[]){$1}, $2);",
              self->c, joined(parameters), parameters.size());
    for (const Atom* field : live_before(function)) {
      out_.line("  thk_value $0 = THK_AS($1, $2)->$0;", field->c, type_of(self), self->c);
    }
  }

  /// Writes as far as the end of the current routine.
  void write(Statements statements, Context context) {
    while (true) {
      const Statement& statement = statements.front();
      statements = statements.subspan(1);
      for (const Atom* operand : statement.operands) use(operand);
      switch (statement.op) {
        case Op::force:
          if (context.has_value(statement.operands[0])) break;
          return force(statement, statements, context);
        case Op::bind:
          return bind(statement, statements, context);
        case Op::attempt:
          context.on_failure = go_on_with("else", live_before(statements[0]), statements, context);
          statements = statement.block;
          break;
        case Op::compute:
          compute(statement, statements[0]);
          break;
        case Op::allocate:
          allocate(statement, context);
          break;
        case Op::match:
          match(statement, statements[0], context);
          break;
        case Op::test:
          out_.line("  if (!$0($1)) return $2;", statement.text, joined(statement.operands),
                    context.on_failure);
          break;
        default:
          return out_.line("  return $0;", last_step(statement, context));
      }
    }
  }

  /// Makes a routine of `rest`, and gives the call to it.
  std::string go_on_with(const char* role, const Atoms& live, Statements rest,
                         const Context& context) {
    routines_.push_back({new_name(role), live, rest, context});
    return absl::Substitute("$0(m$1)", routines_.back().name, listed(live));
  }

  // Waiting for a value. The routine that takes it is called at once if it is at hand, and
  // otherwise by the entry code of a frame.

  struct Continuation {
    std::string call;
    std::string push;
  };

  Continuation continuation(const Statement& statement, Statements rest, Context context) {
    const Atom* value = statement.results[0];
    const Atoms saved = live_before(rest[0], value);
    Atoms parameters = saved;
    parameters.push_back(value);
    context.forced.insert(value);
    const std::string call = go_on_with("then", parameters, rest, context);
    const std::string frame = new_name("frame");
    out_.add_frame(frame, routines_.back().name, saved, rest[0].needs);
    return {call, absl::Substitute("  (void)THK_RESERVE_STACK(m, THK_BYTES($0)$1);\n"
                                   "  THK_PUT_FRAME(m, $0$2);",
                                   frame, listed(live_before(statement)), listed(saved))};
  }

  void force(const Statement& statement, Statements rest, const Context& context) {
    const Atom* value = statement.results[0];
    const Atom* thunk = statement.operands[0];
    const auto [call, push] = continuation(statement, rest, context);
    out_.line("  $0$1 = thk_peek($2);", value == thunk ? "" : "thk_value ", value->c, thunk->c);
    out_.line("  if (thk_is_evaluated($0)) return $1;", value->c, call);
    out_.line("$0\n  return lazy_enter(m, $1);", push, thunk->c);
  }

  void bind(const Statement& statement, Statements rest, const Context& context) {
    const auto [call, push] = continuation(statement, rest, context);
    if (!statement.text.empty()) {
      const std::string& value = statement.results[0]->c;
      out_.line("  thk_value $0 = $1($2);", value, statement.text, joined(statement.operands));
      out_.line("  if (!thk_failed($0)) return $1;", value, call);
    }
    out_.line("$0", push);
    write(statement.block, context);
  }

  // Statements that go straight on.

  void compute(const Statement& statement, const Statement& next) {
    const Atom* value = statement.results[0];
    const std::string operands = joined(statement.operands);
    const Atoms kept = live_before(next, value);
    std::string slowly = absl::Substitute("$0_slowly(m, $1)", statement.text, operands);
    if (!kept.empty()) slowly = absl::Substitute("THK_KEEPING(m, $0$1)", slowly, listed(kept));
    out_.line("  thk_value $0 = $1($2);", value->c, statement.text, operands);
    out_.line("  if (thk_failed($0)) $0 = $1;", value->c, slowly);
  }

  void match(const Statement& statement, const Statement& next, const Context& context) {
    const std::string& subject = statement.operands[0]->c;
    out_.line("  if (!LAZY_IS($0, $1)) return $2;", statement.text, subject, context.on_failure);
    for (std::size_t i = 0; i < statement.results.size(); ++i) {
      if (!next.needs.contains(statement.results[i])) continue;
      out_.line("  thk_value $0 = THK_AS($1, $2)->f$3;", statement.results[i]->c, statement.text,
                subject, i);
    }
  }

  /// One check serves the whole group. A field that points to a closure which is not made yet is
  /// filled in at the end, with no safe point between.
  void allocate(const Statement& group, const Context& context) {
    AtomSet unmade;
    std::vector<std::string> sizes;
    for (const Statement& closure : group.block) {
      unmade.insert(closure.results.front());
      sizes.push_back(closure.op == Op::select ? "THK_SELECTOR_BYTES"
                                               : "THK_BYTES(" + struct_of(closure) + ")");
    }
    out_.line("  (void)THK_RESERVE(m, $0$1);", absl::StrJoin(sizes, " + "),
              listed(live_before(group)));
    std::vector<std::string> stores;
    for (const Statement& closure : group.block) {
      add_code(closure, context);
      put(closure, unmade, stores);
      unmade.erase(closure.results.front());
    }
    for (const std::string& store : stores) out_.line("$0", store);
  }

  static std::string struct_of(const Statement& closure) {
    return closure.op == Op::construct ? closure.text : type_of(closure.results.front());
  }

  void put(const Statement& closure, const AtomSet& unmade, std::vector<std::string>& stores) {
    const std::string& self = closure.results.front()->c;
    if (closure.op == Op::select) {
      return out_.line("  thk_value $0 = thk_put_selector(m, $1, $2);", self,
                       closure.operands[0]->c, closure.text);
    }
    std::string shortcut = shortcut_for(closure);
    std::string fields;
    for (const Atom* field :
         closure.op == Op::construct ? closure.operands : live_before(closure)) {
      absl::StrAppend(&fields, ", ", unmade.contains(field) ? "thk_integer(0)" : field->c);
      if (!unmade.contains(field)) continue;
      stores.push_back(absl::Substitute("  thk_store(m, $0, &THK_AS($1, $0)->$2, $2);", self,
                                        struct_of(closure), field->c));
      shortcut.clear();
    }
    const std::string made = absl::Substitute("THK_PUT(m, $0$1)", struct_of(closure), fields);
    out_.line("  thk_value $0 = $1;", self, shortcut.empty() ? made : shortcut);
    if (!shortcut.empty()) out_.line("  if (thk_failed($0)) $0 = $1;", self, made);
  }

  // The end of a block.

  static std::string last_step(const Statement& statement, const Context& context) {
    const Atoms& operands = statement.operands;
    if (statement.op == Op::no_match) {
      return absl::Substitute("lazy_no_match($0)", string_literal(statement.at.text()));
    }
    if (statement.op == Op::primitive) {
      return absl::Substitute("$0(m$1)", statement.text, listed(operands));
    }
    const Atom* first = operands.front();
    if (statement.op == Op::give) {
      return absl::Substitute("$0(m, $1)", context.has_value(first) ? "thk_return" : "thk_evaluate",
                              first->c);
    }
    const Atoms arguments{operands.begin() + 1, operands.end()};
    check_count(statement.at, arguments.size());
    if (first->parameters.size() != arguments.size()) {
      return absl::Substitute("THK_CALL(m$0)", listed(operands));
    }
    return absl::Substitute("$0(m$1)", body_of(first),
                            listed(first->storage == Atom::Storage::local ? operands : arguments));
  }

  Program& program_;
  CFile out_;
  AtomSet used_;
  std::deque<Statement*> unwritten_statics_;
  std::deque<Routine> routines_;
  /// The static that is being written, after which its routines and frames are named.
  std::string owner_;
  int count_ = 0;
};

}  // namespace

std::string emit(Program& program) { return Emitter{program}.whole_program(); }

}  // namespace lazy

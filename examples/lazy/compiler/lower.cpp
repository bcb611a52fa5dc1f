#include "lower.hpp"

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <thunkery/core/value.h>
#include "blocks.hpp"
#include "dependencies.hpp"
#include "names.hpp"
#include "sugar.hpp"

namespace lazy {
namespace {

using Storage = Atom::Storage;

const Node& head_of(const Node& node) {
  return node.form == Form::apply ? node.children.front() : node;
}

std::span<const Node> arguments_of(const Node& node) {
  return node.form == Form::apply ? std::span{node.children}.subspan(1) : std::span<const Node>{};
}

bool is_name(const Node& node) {
  return node.form == Form::variable || node.form == Form::constructor;
}

std::size_t arity_of(Meaning meaning) {
  if (const auto* atom = std::get_if<const Atom*>(&meaning)) return (*atom)->parameters.size();
  if (const auto* builtin = std::get_if<const Builtin*>(&meaning)) return (*builtin)->arity;
  return std::get<const Constructor*>(meaning)->fields.size();
}

/// A function evaluates what its first clause looks at, as far as the first pattern that can fail.
/// A caller that knows this need not make thunks for those arguments.
Strictness strictness_of(const Node& first_clause) {
  const Nodes& parts = first_clause.children;
  Strictness strictness(parts.size() - 1);
  for (std::size_t i = 0; i < strictness.size(); ++i) {
    const Node& pattern = parts[i];
    if (is_lazy(pattern)) continue;
    strictness[i] = pattern.form != Form::alias || !is_lazy(pattern.children.front());
    if (pattern.form != Form::strict || !is_lazy(pattern.children.front())) break;
  }
  return strictness;
}

class Lowering {
 public:
  explicit Lowering(Program& program) : program_{program}, names_{program} {}

  void files(const Node& prelude, const Node& source) {
    top_level(prelude);
    const auto scope = names_.open_scope();
    top_level(source);
    if (!names_.is_in_this_scope("main")) throw SourceError{source.at, "main is not defined"};
    const Node main = named(source.at, "main");
    program_.main = add_static(declare("start", main, Storage::global), main);
  }

 private:
  // Definitions.

  void top_level(const Node& file) {
    check_distinct(file);
    std::vector<std::pair<const Atom*, const Node*>> globals;
    for (const Node& each : file.children) {
      if (each.form == Form::strict) throw SourceError{each.at, "a global cannot be strict"};
      if (each.form == Form::data) names_.define_data(each);
      if (each.form == Form::foreign) names_.define_foreign(each);
      if (each.form != Form::definition) continue;
      const Node& value = each.children.front();
      if (const Atom* constant = small_integer(value)) {
        names_.define(each.text, constant);
      } else {
        globals.emplace_back(declare(each.text, value, Storage::global), &each);
        names_.define(each.text, globals.back().first);
      }
    }
    for (const auto& [atom, definition] : globals) {
      global_name_ = definition->text;
      add_static(atom, definition->children.front());
    }
  }

  /// What a profile calls a thunk or function that has no name.
  [[nodiscard]] std::string place_of(const Node& node) const {
    return global_name_ + "AtLine" + std::to_string(node.at.line);
  }

  void local_definitions(const Node& declarations, Block& block) {
    check_distinct(declarations);
    const auto is_strict = [&](const Node& definition) {
      return absl::c_any_of(declarations.children, [&](const Node& each) {
        return each.form == Form::strict && each.children.front().text == definition.text;
      });
    };
    for (const auto& [definitions, is_recursive] : groups_of(declarations)) {
      const Node& first = *definitions.front();
      const Node& value = first.children.front();
      if (!is_recursive && value.form != Form::lambda) {
        names_.define(first.text, operand(value, is_strict(first), block));
        continue;
      }
      Atoms atoms;
      for (const Node* each : definitions) {
        atoms.push_back(declare(each->text, each->children.front(), Storage::local));
        names_.define(each->text, atoms.back());
      }
      Block closures;
      for (const Node* each : definitions) {
        closures.push_back(closure(atoms[closures.size()], each->children.front()));
      }
      allocate(block, std::move(closures));
      for (std::size_t i = 0; i < atoms.size(); ++i) {
        if (is_strict(*definitions[i])) force(definitions[i]->at, atoms[i], block);
      }
    }
  }

  const Atom* declare(const std::string& name, const Node& value, Storage storage) {
    Atom* atom = names_.fresh(name, storage);
    atom->is_evaluated = value.form == Form::lambda;
    if (value.form == Form::lambda) atom->parameters = strictness_of(value.children.front());
    return atom;
  }

  const Atom* add_static(const Atom* atom, const Node& value) {
    program_.statics.emplace(atom, closure(atom, value));
    return atom;
  }

  Statement closure(const Atom* atom, const Node& value) {
    if (value.form == Form::select && atom->storage == Storage::local) {
      const Atom* tuple = std::get<const Atom*>(names_.find(value.children.front()));
      return {Op::select, value.at, {atom}, value.children.back().text, {tuple}};
    }
    if (value.form != Form::lambda) {
      return {.op = Op::thunk, .at = value.at, .results = {atom}, .block = total(value)};
    }
    Atoms parameters;
    for (std::size_t i = 0; i < atom->parameters.size(); ++i) {
      const Node& pattern = value.children.front().children[i];
      parameters.push_back(names_.fresh(pattern.form == Form::variable ? pattern.text : "given"));
    }
    Statement function{Op::function, value.at, {atom}};
    absl::c_copy(parameters, std::back_inserter(function.results));
    clauses(value.at, value.children, parameters, function.block);
    return function;
  }

  // Each expression is lowered as the end of a block. These take such a block apart again.

  /// A block that cannot fail.
  Block total(const Node& node) {
    Block inner;
    result(node, inner);
    Block block;
    if (attempt(block, std::move(inner))) block.push_back({Op::no_match, node.at});
    return block;
  }

  const Atom* delayed(const Node& node, Block& block) {
    Block inner = total(node);
    if (only_allocates(inner)) {
      hoist_straight_part(block, inner);
      return inner.back().operands.front();
    }
    const Atom* thunk = names_.fresh(place_of(node));
    return allocated({Op::thunk, node.at, {thunk}, "", {}, std::move(inner)}, block);
  }

  /// Does the work now, but leaves a variable as it is.
  const Atom* computed(const Node& node, Block& block) {
    Block inner = total(node);
    hoist_straight_part(block, inner);
    if (inner.front().op == Op::give) return inner.front().operands.front();
    const Atom* value = fresh_value();
    block.push_back({Op::bind, node.at, {value}, "", {}, std::move(inner)});
    return value;
  }

  const Atom* evaluated(const Node& node, Block& block) {
    return force(node.at, computed(node, block), block);
  }

  const Atom* operand(const Node& node, bool is_strict, Block& block) {
    return is_strict ? evaluated(node, block) : delayed(node, block);
  }

  const Atom* force(Position at, const Atom* atom, Block& block) {
    if (atom->is_evaluated) return atom;
    const Atom* value = atom->storage == Storage::local ? atom : fresh_value();
    block.push_back({Op::force, at, {value}, "", {atom}});
    return value;
  }

  Atom* fresh_value() {
    Atom* value = names_.fresh("value");
    value->is_evaluated = true;
    return value;
  }

  static const Atom* allocated(Statement closure, Block& block) {
    const Atom* atom = closure.results.front();
    Block alone;
    alone.push_back(std::move(closure));
    allocate(block, std::move(alone));
    return atom;
  }

  // Expressions.

  /// Ends `block` with the value of `node`. Only guards can make that fail.
  void result(const Node& node, Block& block) {
    const std::span parts{node.children};
    switch (node.form) {
      case Form::variable:
      case Form::constructor:
      case Form::apply:
        return application(node, block);
      case Form::integer:
        return give(node, integer(node), block);
      case Form::string:
        return give(node, string(node), block);
      case Form::list:
        return give(node, list(node, block), block);
      case Form::lambda:
      case Form::select:
        return give(node,
                    allocated(closure(declare(place_of(node), node, Storage::local), node), block),
                    block);
      case Form::case_of: {
        const bool is_strict = strictness_of(parts[1]).front();
        return clauses(node.at, parts.subspan(1), {operand(parts[0], is_strict, block)}, block);
      }
      case Form::guarded:
      case Form::if_then:
        return conditional(parts, block);
      case Form::steps:
        return steps(parts, block);
      default:
        throw SourceError{node.at, "expected an expression, but found a pattern"};
    }
  }

  static void give(const Node& node, const Atom* atom, Block& block) {
    block.push_back({Op::give, node.at, {}, "", {atom}});
  }

  /// Null unless it is a literal that fits in an immediate.
  const Atom* small_integer(const Node& node) {
    std::int64_t n = 0;
    const bool fits = node.form == Form::integer && absl::SimpleAtoi(node.text, &n) &&
                      n >= THK_MIN_INTEGER && n <= THK_MAX_INTEGER;
    return fits ? names_.immediate(n) : nullptr;
  }

  /// A large literal is a CAF that reads its digits.
  const Atom* integer(const Node& node) {
    if (const Atom* small = small_integer(node)) return small;
    const Node digits{Form::string, node.at, {}, node.text};
    return add_static(names_.fresh("literal", Storage::global),
                      applied(from_prelude(node.at, "readEvaluated"), {digits}));
  }

  const Atom* string(const Node& node) {
    const Atom* atom = names_.fresh("string", Storage::constant);
    program_.statics.emplace(atom, Statement{Op::string, node.at, {atom}, node.text});
    return atom;
  }

  /// From the back, so that few variables are live however long it is.
  const Atom* list(const Node& node, Block& block) {
    const Atom* rest = constructor(named(node.at, "[]")).only_value;
    for (auto element = node.children.rbegin(); element != node.children.rend(); ++element) {
      const Node tail = names_.variable_for(node.at, rest);
      rest = delayed(applied(named(node.at, ":"), {*element, tail}), block);
    }
    return rest;
  }

  /// Conditions and results alternate. One result more at the end is the alternative.
  void conditional(std::span<const Node> parts, Block& block) {
    for (; parts.size() > 2; parts = parts.subspan(2)) {
      Block inner;
      conditional(parts.first(2), inner);
      if (!attempt(block, std::move(inner))) return;
    }
    if (parts.size() == 2) require(parts.front(), block);
    result(parts.back(), block);
  }

  void steps(std::span<const Node> parts, Block& block) {
    const auto scope = names_.open_scope();
    for (const Node& step : parts.first(parts.size() - 1)) {
      if (step.form == Form::declarations) {
        local_definitions(step, block);
      } else {
        match(step.children.front(), evaluated(step.children.back(), block), block);
      }
    }
    result(parts.back(), block);
  }

  // Applications.

  void application(const Node& node, Block& block) {
    const Node& head = head_of(node);
    const std::span arguments = arguments_of(node);
    if (!is_name(head)) return call(node.at, evaluated(head, block), arguments, block);
    const Meaning meaning = names_.find(head);
    const std::size_t arity = arity_of(meaning);
    const auto* atom = std::get_if<const Atom*>(&meaning);
    if (atom != nullptr && arguments.empty()) return give(node, *atom, block);
    if (atom != nullptr && (arity == 0 || arity == arguments.size())) {
      return call(node.at, *atom, arguments, block);
    }
    if (arguments.size() < arity) return result(as_lambda(node, arity, block), block);

    const Builtin* builtin = builtin_of(head);
    if (builtin != nullptr && builtin->kind == Builtin::Kind::macro) {
      return result(applied(builtin->expand(node.at, arguments), arguments.subspan(arity)), block);
    }
    if (arguments.size() > arity) {
      const Atom* function = evaluated(applied(head, arguments.first(arity)), block);
      return call(node.at, function, arguments.subspan(arity), block);
    }
    if (builtin != nullptr) return operation(*builtin, node, block);
    give(node, construct(constructor(head), node, block), block);
  }

  /// A known function with too few arguments becomes a lambda that makes a known call.
  Node as_lambda(const Node& node, std::size_t arity, Block& block) {
    Nodes arguments;
    for (const Node& given : arguments_of(node)) {
      arguments.push_back(is_name(given) ? given
                                         : names_.variable_for(given.at, delayed(given, block)));
    }
    Nodes clause;
    while (arguments.size() < arity) {
      clause.push_back(named(node.at, "rest#" + names_.fresh("rest")->c));
      arguments.push_back(clause.back());
    }
    clause.push_back(applied(head_of(node), arguments));
    return {Form::lambda, node.at, {{Form::clause, node.at, clause}}};
  }

  Atoms operands(std::span<const Node> nodes, const Strictness& strictness, Block& block) {
    Atoms atoms;
    for (const Node& node : nodes) atoms.push_back(operand(node, strictness[atoms.size()], block));
    return atoms;
  }

  Atoms values(std::span<const Node> nodes, Block& block) {
    return operands(nodes, Strictness(nodes.size(), true), block);
  }

  void call(Position at, const Atom* function, std::span<const Node> arguments, Block& block) {
    const bool is_known = function->parameters.size() == arguments.size();
    Atoms all{function};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const bool is_needed = is_known && function->parameters[i];
      all.push_back(is_needed ? computed(arguments[i], block) : delayed(arguments[i], block));
    }
    block.push_back({Op::call, at, {}, "", std::move(all)});
  }

  const Atom* construct(const Constructor& type, const Node& node, Block& block) {
    if (type.only_value != nullptr) return type.only_value;
    Atoms fields = operands(arguments_of(node), type.fields, block);
    return allocated({Op::construct, node.at, {fresh_value()}, type.c, std::move(fields)}, block);
  }

  void operation(const Builtin& builtin, const Node& node, Block& block) {
    if (builtin.kind == Builtin::Kind::comparison) {
      return conditional(Nodes{node, boolean(node.at, true), boolean(node.at, false)}, block);
    }
    Atoms given = values(arguments_of(node), block);
    if (builtin.kind == Builtin::Kind::primitive) {
      return block.push_back({Op::primitive, node.at, {}, builtin.c, std::move(given)});
    }
    Atom* value = fresh_value();
    value->is_integer = true;
    block.push_back({Op::compute, node.at, {value}, builtin.c, std::move(given)});
    give(node, value, block);
  }

  const Builtin* builtin_of(const Node& head) {
    if (head.form != Form::variable) return nullptr;
    const Meaning meaning = names_.find(head);
    return std::holds_alternative<const Builtin*>(meaning) ? std::get<const Builtin*>(meaning)
                                                           : nullptr;
  }

  const Constructor& constructor(const Node& name) {
    return *std::get<const Constructor*>(names_.find(name));
  }

  // Conditions.

  /// Fails unless `condition` is True. A comparison makes no Boolean on the way.
  void require(const Node& condition, Block& block) {
    if (is_boolean(condition, true)) return;
    if (condition.form == Form::if_then && is_boolean(condition.children[2], false)) {
      require(condition.children[0], block);
      return require(condition.children[1], block);
    }
    const std::span arguments = arguments_of(condition);
    const Builtin* builtin = builtin_of(head_of(condition));
    if (builtin != nullptr && builtin->arity == arguments.size()) {
      if (builtin->kind == Builtin::Kind::macro) {
        return require(builtin->expand(condition.at, arguments), block);
      }
      if (builtin->kind == Builtin::Kind::comparison) {
        return compare(condition.at, *builtin, values(arguments, block), block);
      }
    }
    const Atom* value = evaluated(condition, block);
    block.push_back({Op::test, condition.at, {}, "lazy_is_true", {value}});
  }

  bool is_boolean(const Node& node, bool value) {
    return node.form == Form::constructor &&
           &constructor(node) == &constructor(boolean(node.at, value));
  }

  void compare(Position at, const Builtin& comparison, const Atoms& pair, Block& block) {
    const bool is_equality = comparison.name == "==" || comparison.name == "/=";
    if (!is_equality || pair[0]->is_integer || pair[1]->is_integer) {
      return block.push_back({Op::test, at, {}, comparison.c, pair});
    }
    const Node in_depth = applied(from_prelude(at, "equal"), {names_.variable_for(at, pair[0]),
                                                              names_.variable_for(at, pair[1])});
    const Atom* are_equal = fresh_value();
    block.push_back({Op::bind, at, {are_equal}, "lazy_equal_if_small", pair, total(in_depth)});
    block.push_back({Op::test,
                     at,
                     {},
                     comparison.name == "==" ? "lazy_is_true" : "!lazy_is_true",
                     {are_equal}});
  }

  // Patterns.

  void clauses(Position at, std::span<const Node> all, const Atoms& subjects, Block& block) {
    // A clause after one that cannot fail is lowered only for its errors.
    Block unreachable;
    Block* target = &block;
    for (const Node& clause : all) {
      const auto scope = names_.open_scope();
      Block inner;
      for (std::size_t i = 0; i < subjects.size(); ++i) {
        match(clause.children[i], subjects[i], inner);
      }
      result(clause.children.back(), inner);
      if (!attempt(*target, std::move(inner))) target = &unreachable;
    }
    target->push_back({Op::no_match, at});
  }

  /// Fails unless `subject` matches, and defines the pattern's variables.
  void match(const Node& pattern, const Atom* subject, Block& block) {
    const Position at = pattern.at;
    switch (pattern.form) {
      case Form::wildcard:
        return;
      case Form::variable:
        return names_.define(pattern.text, subject);
      case Form::alias:
        names_.define(pattern.text, subject);
        return match(pattern.children.front(), subject, block);
      case Form::strict:
        return match(pattern.children.front(), force(at, subject, block), block);
      case Form::integer:
      case Form::string:
        return require(applied(from_prelude(at, "=="), {names_.variable_for(at, subject), pattern}),
                       block);
      case Form::list:
        return match_list(at, pattern.children, subject, block);
      default:
        return match_constructor(pattern, subject, block);
    }
  }

  void match_constructor(const Node& pattern, const Atom* subject, Block& block) {
    const Node& head = head_of(pattern);
    if (head.form != Form::constructor) {
      throw SourceError{pattern.at, "expected a pattern, but found an expression"};
    }
    const std::span given = arguments_of(pattern);
    const Atoms fields = take_apart(head, subject, block);
    if (given.size() != fields.size()) {
      throw SourceError{
          head.at,     "the number of fields of ", head.text, " is ", fields.size(), ", not ",
          given.size()};
    }
    for (std::size_t i = 0; i < fields.size(); ++i) match(given[i], fields[i], block);
  }

  void match_list(Position at, const Nodes& elements, const Atom* list, Block& block) {
    for (const Node& element : elements) {
      const Atoms fields = take_apart(named(at, ":"), list, block);
      match(element, fields[0], block);
      list = fields[1];
    }
    take_apart(named(at, "[]"), list, block);
  }

  Atoms take_apart(const Node& name, const Atom* subject, Block& block) {
    const Constructor& type = constructor(name);
    const Atom* value = force(name.at, subject, block);
    Atoms fields;
    for (const bool is_strict : type.fields) {
      fields.push_back(is_strict ? fresh_value() : names_.fresh("field"));
    }
    block.push_back({Op::match, name.at, fields, type.c, {value}});
    return fields;
  }

  Program& program_;
  Names names_;
  /// Of the definition in hand.
  std::string global_name_;
};

}  // namespace

Program lower(const Node& prelude, const Node& source) {
  Program program;
  Lowering{program}.files(prelude, source);
  return program;
}

}  // namespace lazy

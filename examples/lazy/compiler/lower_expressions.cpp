// Literals, conditionals and applications.
#include <absl/strings/numbers.h>
#include <thunkery/thunkery.h>

#include "blocks.hpp"
#include "lowering.hpp"
#include "sugar.hpp"

namespace lazy {

namespace {

std::size_t arity_of(Meaning meaning) {
  if (const auto* atom = std::get_if<const Atom*>(&meaning)) return (*atom)->parameters.size();
  if (const auto* builtin = std::get_if<const Builtin*>(&meaning)) return (*builtin)->arity;
  return std::get<const Constructor*>(meaning)->fields.size();
}

}  // namespace

void Lowering::result(const Node& node, Block& block) {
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

void Lowering::give(const Node& node, const Atom* atom, Block& block) {
  block.push_back({Op::give, node.at, {}, "", {atom}});
}

const Atom* Lowering::small_integer(const Node& node) {
  std::int64_t n = 0;
  const bool fits = node.form == Form::integer && absl::SimpleAtoi(node.text, &n) &&
                    n >= THK_MIN_INTEGER && n <= THK_MAX_INTEGER;
  return fits ? names_.immediate(n) : nullptr;
}

const Atom* Lowering::integer(const Node& node) {
  if (const Atom* small = small_integer(node)) return small;
  const Node digits{Form::string, node.at, {}, node.text};
  return add_static(names_.fresh("literal", Storage::global),
                    applied(from_prelude(node.at, "readEvaluated"), {digits}));
}

const Atom* Lowering::string(const Node& node) {
  const Atom* atom = names_.fresh("string", Storage::constant);
  program_.statics.emplace(atom, Statement{Op::string, node.at, {atom}, node.text});
  return atom;
}

const Atom* Lowering::list(const Node& node, Block& block) {
  const Atom* rest = constructor(named(node.at, "[]")).only_value;
  for (auto element = node.children.rbegin(); element != node.children.rend(); ++element) {
    const Node tail = names_.variable_for(node.at, rest);
    rest = delayed(applied(named(node.at, ":"), {*element, tail}), block);
  }
  return rest;
}

void Lowering::conditional(std::span<const Node> parts, Block& block) {
  for (; parts.size() > 2; parts = parts.subspan(2)) {
    Block inner;
    conditional(parts.first(2), inner);
    if (!attempt(block, std::move(inner))) return;
  }
  if (parts.size() == 2) require(parts.front(), block);
  result(parts.back(), block);
}

void Lowering::steps(std::span<const Node> parts, Block& block) {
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

void Lowering::application(const Node& node, Block& block) {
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
    // Each argument may be another macro, to expand inside this one.
    check_nesting(node.at, static_cast<int>(arguments.size()));
    return result(applied(builtin->expand(node.at, arguments), arguments.subspan(arity)), block);
  }
  if (arguments.size() > arity) {
    const Atom* function = evaluated(applied(head, arguments.first(arity)), block);
    return call(node.at, function, arguments.subspan(arity), block);
  }
  if (builtin != nullptr) return operation(*builtin, node, block);
  give(node, construct(constructor(head), node, block), block);
}

Node Lowering::as_lambda(const Node& node, std::size_t arity, Block& block) {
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

Atoms Lowering::operands(std::span<const Node> nodes, const Strictness& strictness, Block& block) {
  Atoms atoms;
  for (const Node& node : nodes) atoms.push_back(operand(node, strictness[atoms.size()], block));
  return atoms;
}

Atoms Lowering::values(std::span<const Node> nodes, Block& block) {
  return operands(nodes, Strictness(nodes.size(), true), block);
}

void Lowering::call(Position at, const Atom* function, std::span<const Node> arguments,
                    Block& block) {
  const bool is_known = function->parameters.size() == arguments.size();
  Atoms all{function};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_needed = is_known && function->parameters[i];
    all.push_back(is_needed ? computed(arguments[i], block) : delayed(arguments[i], block));
  }
  block.push_back({Op::call, at, {}, "", std::move(all)});
}

const Atom* Lowering::construct(const Constructor& type, const Node& node, Block& block) {
  if (type.only_value != nullptr) return type.only_value;
  Atoms fields = operands(arguments_of(node), type.fields, block);
  return allocated({Op::construct, node.at, {fresh_value()}, type.c, std::move(fields)}, block);
}

void Lowering::operation(const Builtin& builtin, const Node& node, Block& block) {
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

const Builtin* Lowering::builtin_of(const Node& head) {
  if (head.form != Form::variable) return nullptr;
  const Meaning meaning = names_.find(head);
  return std::holds_alternative<const Builtin*>(meaning) ? std::get<const Builtin*>(meaning)
                                                         : nullptr;
}

const Constructor& Lowering::constructor(const Node& name) {
  return *std::get<const Constructor*>(names_.find(name));
}

}  // namespace lazy

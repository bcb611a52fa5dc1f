// What can fail: conditions and patterns.
#include "blocks.hpp"
#include "lowering.hpp"
#include "sugar.hpp"

namespace lazy {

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

void Lowering::require(const Node& condition, Block& block) {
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

bool Lowering::is_boolean(const Node& node, bool value) {
  return node.form == Form::constructor &&
         &constructor(node) == &constructor(boolean(node.at, value));
}

void Lowering::compare(Position at, const Builtin& comparison, const Atoms& pair, Block& block) {
  const bool is_equality = comparison.name == "==" || comparison.name == "/=";
  if (!is_equality || pair[0]->is_integer || pair[1]->is_integer) {
    return block.push_back({Op::test, at, {}, comparison.c, pair});
  }
  const Node in_depth = applied(from_prelude(at, "equal"), {names_.variable_for(at, pair[0]),
                                                            names_.variable_for(at, pair[1])});
  const Atom* are_equal = fresh_value();
  block.push_back({Op::bind, at, {are_equal}, "lazy_equal_if_small", pair, total(in_depth)});
  block.push_back(
      {Op::test, at, {}, comparison.name == "==" ? "lazy_is_true" : "!lazy_is_true", {are_equal}});
}

void Lowering::clauses(Position at, std::span<const Node> all, const Atoms& subjects,
                       Block& block) {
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

void Lowering::match(const Node& pattern, const Atom* subject, Block& block) {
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

void Lowering::match_constructor(const Node& pattern, const Atom* subject, Block& block) {
  const Node& head = head_of(pattern);
  const std::span given = arguments_of(pattern);
  const Atoms fields = take_apart(head, subject, block);
  if (given.size() != fields.size()) {
    throw SourceError{
        head.at,     "the number of fields of ", head.text, " is ", fields.size(), ", not ",
        given.size()};
  }
  for (std::size_t i = 0; i < fields.size(); ++i) match(given[i], fields[i], block);
}

void Lowering::match_list(Position at, const Nodes& elements, const Atom* list, Block& block) {
  for (const Node& element : elements) {
    const Atoms fields = take_apart(named(at, ":"), list, block);
    match(element, fields[0], block);
    list = fields[1];
  }
  take_apart(named(at, "[]"), list, block);
}

Atoms Lowering::take_apart(const Node& name, const Atom* subject, Block& block) {
  const Constructor& type = constructor(name);
  const Atom* value = force(name.at, subject, block);
  Atoms fields;
  for (const bool is_strict : type.fields) {
    fields.push_back(is_strict ? fresh_value() : names_.fresh("field"));
  }
  block.push_back({Op::match, name.at, fields, type.c, {value}});
  return fields;
}

}  // namespace lazy

#include "sugar.hpp"

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <array>

namespace lazy {
namespace {

Node invented(const char* purpose, Position at) {
  return named(at, absl::StrCat(purpose, "#", at.line, "#", at.column));
}

Node define(const Node& variable, const Node& value) {
  return {Form::definition, variable.at, {value}, variable.text};
}

/// The expressions that give this one's result, or none if it does so itself.
std::vector<Node*> branches_of(Node& node) {
  std::vector<Node*> branches;
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const bool is_last = i + 1 == node.children.size();
    if (((node.form == Form::if_then || node.form == Form::case_of) && i > 0) ||
        ((node.form == Form::steps || node.form == Form::clause) && is_last) ||
        (node.form == Form::guarded && i % 2 == 1)) {
      branches.push_back(&node.children[i]);
    }
  }
  return branches;
}

bool is_do_block(const Node& node) { return node.form == Form::lambda && node.text == "do"; }

bool defines_by_equations(const Node& declaration) {
  if (declaration.form != Form::definition) return false;
  const Node& value = declaration.children.front();
  return value.form == Form::lambda && value.text == "equations";
}

bool ends_in_do_block(Node& node) {
  return is_do_block(node) ||
         absl::c_any_of(branches_of(node), [](Node* branch) { return ends_in_do_block(*branch); });
}

void perform(Node& action) {
  const std::vector<Node*> branches = branches_of(action);
  for (Node* branch : branches) perform(*branch);
  if (!branches.empty()) return;
  action = is_do_block(action) ? Node{action.children.front().children.back()}
                               : applied(action, {tuple(action.at, {})});
}

void collect_variables(const Node& pattern, Nodes& variables) {
  constexpr std::array other_forms{Form::integer, Form::string, Form::list, Form::wildcard,
                                   Form::strict};
  if (pattern.form == Form::variable || pattern.form == Form::alias) {
    variables.push_back(named(pattern.at, pattern.text));
    if (variables.back().form != Form::variable) {
      throw SourceError{pattern.at, "expected a variable before '@'"};
    }
  } else if (head_of(pattern).form != Form::constructor &&
             !absl::c_linear_search(other_forms, pattern.form)) {
    throw SourceError{pattern.at, "expected a pattern, but found an expression"};
  }
  for (const Node& child : pattern.children) collect_variables(child, variables);
}

// (a, b : _) = e    becomes    whole = case e of (a, b : _) -> (a, b); a = #0 whole; b = #1 whole
Node add_pattern_binding(Nodes& declarations, const Node& pattern, const Node& value) {
  const Position at = pattern.at;
  Nodes variables = check_patterns({&pattern, 1});
  Node whole = invented("whole", at);
  const Node clause{Form::clause, at, {pattern, tuple(at, variables)}};
  declarations.push_back(define(whole, {Form::case_of, at, {value, clause}}));
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Node index{Form::integer, at, {}, absl::StrCat(i)};
    declarations.push_back(define(variables[i], {Form::select, at, {whole, index}}));
  }
  return whole;
}

void add_clause(Nodes& declarations, const Node& left, const Node& right) {
  const Node& name = left.children.front();
  Nodes parts{left.children.begin() + 1, left.children.end()};
  check_patterns(parts);
  parts.push_back(right);
  const Node clause{Form::clause, left.at, parts};
  Node* last = declarations.empty() ? nullptr : &declarations.back();
  if (last == nullptr || last->text != name.text || !defines_by_equations(*last)) {
    declarations.push_back(define(name, {Form::lambda, left.at, {clause}, "equations"}));
    return;
  }
  Nodes& clauses = last->children.front().children;
  if (clauses.front().children.size() != parts.size()) {
    throw SourceError{left.at, "the equations for ", name.text,
                      " have different numbers of arguments"};
  }
  clauses.push_back(clause);
}

}  // namespace

Node named(Position at, const std::string& name) {
  const bool is_constructor =
      absl::ascii_isupper(static_cast<unsigned char>(name.front())) || name == ":" || name == "[]";
  return {is_constructor ? Form::constructor : Form::variable, at, {}, name};
}

Node from_prelude(Position at, const std::string& name) {
  return {Form::variable, at, {}, prelude_prefix + name};
}

Node applied(Node function, absl::Span<const Node> arguments) {
  if (arguments.empty()) return function;
  Nodes parts = function.form == Form::apply ? std::move(function.children) : Nodes{function};
  parts.insert(parts.end(), arguments.begin(), arguments.end());
  const Position at = parts.front().at;
  return {Form::apply, at, std::move(parts)};
}

Node tuple(Position at, const Nodes& fields) {
  return applied({Form::constructor, at, {}, absl::StrCat("(", fields.size(), ")")}, fields);
}

Node do_block(Position at, Nodes statements) {
  if (statements.empty() || statements.back().form == Form::bind ||
      statements.back().form == Form::declarations) {
    throw SourceError{at, "a do block must end with an expression"};
  }
  const Node ignored{Form::wildcard, at};
  for (Node& statement : statements) {
    if (statement.form == Form::declarations) continue;
    if (statement.form != Form::bind && &statement != &statements.back()) {
      statement = {Form::bind, statement.at, {ignored, statement}};
    }
    perform(statement.form == Form::bind ? statement.children.back() : statement);
  }
  // The statements after a pattern that can fail go inside a `case`.
  for (auto bind = statements.end(); bind != statements.begin();) {
    --bind;
    if (bind->form != Form::bind || is_lazy(bind->children.front())) continue;
    const Node rest{Form::steps, bind->at, {bind + 1, statements.end()}};
    const Node clause{
        Form::clause, bind->at, {{Form::strict, bind->at, {bind->children.front()}}, rest}};
    statements.erase(bind + 1, statements.end());
    *bind = {Form::case_of, bind->at, {bind->children.back(), clause}};
  }
  const Node clause{Form::clause, at, {ignored, {Form::steps, at, std::move(statements)}}};
  return {Form::lambda, at, {clause}, "do"};
}

// [e | p <- xs] ++ rest    becomes    let go (p : more) = e : go more
//                                         go (_ : more) = go more
//                                         go [] = rest
//                                     in go xs
Node comprehension(const Node& element, std::span<const Node> qualifiers, const Node& rest) {
  if (qualifiers.empty()) return applied(named(element.at, ":"), {element, rest});
  const Node& first = qualifiers.front();
  const Position at = first.at;
  check_nesting(at, static_cast<int>(qualifiers.size()));
  const auto then = [&](const Node& next) {
    return comprehension(element, qualifiers.subspan(1), next);
  };
  if (first.form == Form::declarations) return {Form::steps, at, {first, then(rest)}};
  if (first.form != Form::bind) return {Form::if_then, at, {first, then(rest), rest}};

  const Node go = invented("go", at);
  const Node more = invented("more", at);
  const Node next = applied(go, {more});
  const auto starting = [&](const Node& head) { return applied(named(at, ":"), {head, more}); };
  const Node function{Form::lambda,
                      at,
                      {{Form::clause, at, {starting(first.children.front()), then(next)}},
                       {Form::clause, at, {starting({Form::wildcard, at}), next}},
                       {Form::clause, at, {named(at, "[]"), rest}}}};
  const Node declarations{Form::declarations, at, {define(go, function)}};
  return {Form::steps, at, {declarations, applied(go, {first.children.back()})}};
}

bool is_lazy(const Node& pattern) {
  return pattern.form == Form::variable || pattern.form == Form::wildcard;
}

Nodes check_patterns(std::span<const Node> patterns) {
  Nodes variables;
  for (const Node& pattern : patterns) collect_variables(pattern, variables);
  absl::flat_hash_set<std::string> seen;
  for (const Node& variable : variables) {
    if (!seen.insert(variable.text).second) {
      throw SourceError{variable.at, variable.text, " is bound twice in one pattern"};
    }
  }
  return variables;
}

void add_equation(Nodes& declarations, const Node& left, const Node& right) {
  if (left.form == Form::apply && head_of(left).form == Form::variable &&
      !head_of(left).text.starts_with(prelude_prefix)) {
    return add_clause(declarations, left, right);
  }
  const Node& pattern = left.form == Form::strict ? left.children.front() : left;
  const bool is_simple = pattern.form == Form::variable;
  if (is_simple) declarations.push_back(define(pattern, right));
  const Node whole = is_simple ? pattern : add_pattern_binding(declarations, pattern, right);
  if (left.form == Form::strict) declarations.push_back({Form::strict, left.at, {whole}});
}

void absorb_actions(Nodes& declarations) {
  for (Node& declaration : declarations) {
    if (!defines_by_equations(declaration)) continue;
    Node& value = declaration.children.front();
    if (std::none_of(value.children.begin(), value.children.end(), ends_in_do_block)) continue;
    for (Node& clause : value.children) {
      perform(clause);
      clause.children.insert(clause.children.end() - 1, {Form::wildcard, clause.at});
    }
  }
}

}  // namespace lazy

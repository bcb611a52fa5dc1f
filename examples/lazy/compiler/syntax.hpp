// The syntax tree. Patterns are parsed as expressions, and then go through check_patterns().
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "source.hpp"

namespace lazy {

/// Each comment gives the text, in capitals, and the children.
enum class Form {
  variable,     // NAME
  constructor,  // NAME: also "[]", ":", and "(2)" for a pair
  integer,      // DIGITS, perhaps after a minus sign
  string,       // BYTES
  list,         // elements...
  apply,        // function, arguments...
  lambda,       // "do" or "equations" if it came from one; clauses...
  case_of,      // subject, clauses...
  guarded,      // condition, result, condition, result...: falls to the next clause if none holds
  if_then,      // condition, result, alternative
  steps,        // (bind | declarations)..., result: `let`, `where` and the body of a `do`
  select,       // a variable that holds a tuple, the index of a field
  wildcard,     //
  strict,       // pattern
  alias,        // NAME; pattern

  clause,        // patterns..., result
  bind,          // pattern, an expression to evaluate now; in `steps` the pattern is lazy
  declarations,  // (definition | data | foreign | a strict variable, to evaluate)...
  definition,    // NAME; expression
  data,          // a constructor for each alternative, with a wildcard or a strict for each field
  foreign,       // NAME; a variable for the C type of the result, and for that of each argument
};

/// Every pass recurses over the tree, so this bounds the compiler's stack.
constexpr int max_nesting = 400;

inline void check_nesting(Position at, int depth) {
  if (depth > max_nesting) throw SourceError{at, "this is nested more than ", max_nesting, " deep"};
}

struct Node {
  Node(Form its_form, Position start, std::vector<Node> parts = {}, std::string its_text = "")
      : form{its_form}, at{start}, text{std::move(its_text)}, children{std::move(parts)} {
    for (const Node& child : children) height = std::max(height, child.height + 1);
    check_nesting(at, height);
  }

  Form form;
  Position at;
  std::string text;
  std::vector<Node> children;
  int height = 0;
};

using Nodes = std::vector<Node>;

inline const Node& head_of(const Node& node) {
  return node.form == Form::apply ? node.children.front() : node;
}

inline std::span<const Node> arguments_of(const Node& node) {
  return node.form == Form::apply ? std::span{node.children}.subspan(1) : std::span<const Node>{};
}

inline bool is_name(const Node& node) {
  return node.form == Form::variable || node.form == Form::constructor;
}

}  // namespace lazy

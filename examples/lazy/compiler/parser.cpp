// Recursive descent, with the layout rule applied as it goes: a token that starts a line at or left
// of the current block's column looks like the end of the input, until the block takes it.
#include "parser.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "lexer.hpp"
#include "sugar.hpp"

namespace lazy {
namespace {

struct Fixity {
  int precedence = 9;
  bool groups_right = false;
};

Fixity fixity_of(const std::string& name) {
  static const absl::flat_hash_map<std::string, Fixity> fixities{
      {".", {9, true}},  {"^", {8, true}},  {"*", {7}},    {"div", {7}},      {"mod", {7}},
      {"quot", {7}},     {"rem", {7}},      {"+", {6}},    {"-", {6}},        {":", {5, true}},
      {"++", {5, true}}, {"==", {4}},       {"/=", {4}},   {"<", {4}},        {"<=", {4}},
      {">", {4}},        {">=", {4}},       {"elem", {4}}, {"&&", {3, true}}, {"||", {2, true}},
      {"$", {0, true}},  {"seq", {0, true}}};
  const auto found = fixities.find(name);
  return found == fixities.end() ? Fixity{} : found->second;
}

class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_{std::move(tokens)} {}

  Node file() {
    Node all = declarations(true);
    if (token().kind != Token::Kind::end) fail("a declaration");
    return all;
  }

 private:
  using Kind = Token::Kind;

  // Tokens and layout.

  [[nodiscard]] const Token& token() const { return tokens_[next_]; }
  [[nodiscard]] bool sees(Kind kind) const {
    const bool is_offside = token().starts_line && token().indent <= indent_ && next_ != item_;
    return token().kind == kind && !is_offside;
  }
  [[nodiscard]] bool sees(std::string_view word) const {
    return sees(Kind::reserved) && token().text == word;
  }
  [[nodiscard]] bool is_reserved(std::size_t index, std::string_view word) const {
    return tokens_[index].kind == Kind::reserved && tokens_[index].text == word;
  }
  const Token& take() { return tokens_[next_++]; }
  bool accept(std::string_view word) { return sees(word) && (take(), true); }

  [[noreturn]] void fail(const std::string& wanted) const {
    const std::string found = token().kind == Kind::end      ? "the end of the file"
                              : token().kind == Kind::string ? "a string"
                                                             : "'" + token().text + "'";
    const bool is_offside = !sees(token().kind) && token().kind != Kind::end;
    throw SourceError{
        token().at, "expected ",
        wanted,     ", but found ",
        found,      is_offside ? ", which is not indented enough to continue the last line" : ""};
  }

  /// What has to come next may line up with its block, as `else` does under `if`.
  void expect(const std::string& word) {
    if (!is_reserved(next_, word)) fail("'" + word + "'");
    take();
  }

  void block(absl::FunctionRef<void()> item) {
    const bool has_braces = accept("{");
    if (!has_braces && (!sees(token().kind) || token().kind == Kind::end)) return;
    const int outer = std::exchange(indent_, has_braces ? 0 : token().indent);
    do {
      item_ = next_;
      if (!sees("}")) item();
    } while (finds_another_item());
    if (has_braces) expect("}");
    indent_ = outer;
  }

  /// A semicolon that ends a line does not draw the next one into the block.
  bool finds_another_item() {
    const bool is_separated = accept(";") && sees(token().kind);
    const bool lines_up = token().starts_line && token().indent == indent_;
    return (is_separated || lines_up) && token().kind != Kind::end &&
           !is_reserved(next_, "where") && !is_reserved(next_, "in");
  }

  Nodes separated_by_commas(absl::FunctionRef<Node()> item) {
    Nodes items{item()};
    while (accept(",")) items.push_back(item());
    return items;
  }

  auto nested() {
    check_nesting(token().at, ++depth_);
    return absl::Cleanup{[this] { --depth_; }};
  }

  Node name(Form form, const std::string& wanted) {
    if (!sees(Kind::name) || named(token().at, token().text).form != form) fail(wanted);
    const Token& found = take();
    return named(found.at, found.text);
  }

  // Declarations.

  Node declarations(bool is_top_level = false) {
    const auto guard = nested();
    const Position at = token().at;
    Nodes all;
    block([&] {
      if (is_top_level && sees("data")) return all.push_back(data());
      if (is_top_level && sees("foreign")) return all.push_back(foreign());
      if (is_top_level) refuse_the_rest_of_haskell();
      const Node left = expression();
      if (sees("::")) throw SourceError{token().at, "this language has no type signatures"};
      add_equation(all, left, right_side("="));
    });
    absorb_actions(all);
    return {Form::declarations, at, std::move(all)};
  }

  void refuse_the_rest_of_haskell() const {
    for (const char* word : {"module", "import", "class", "instance", "type", "newtype"}) {
      if (sees(Kind::name) && token().text == word) {
        throw SourceError{token().at, "this language has no '", word, "' declarations"};
      }
    }
  }

  Node data() {
    const Position at = take().at;
    name(Form::constructor, "the name of a type");
    while (sees(Kind::name)) take();
    expect("=");
    Nodes constructors;
    do {
      constructors.push_back(name(Form::constructor, "a constructor"));
      while (starts_an_atom()) constructors.back().children.push_back(atom());
    } while (accept("|"));
    // Every value can be shown and compared already.
    if (accept("deriving")) atom();
    return {Form::data, at, std::move(constructors)};
  }

  Node foreign() {
    take();
    const auto type = [&] { return name(Form::variable, "a C type"); };
    const Node result = type();
    const Node function = name(Form::variable, "the name of a C function");
    expect("(");
    Nodes types = sees(")") ? Nodes{} : separated_by_commas(type);
    expect(")");
    types.insert(types.begin(), result);
    return {Form::foreign, function.at, std::move(types), function.text};
  }

  Node right_side(const std::string& sign) {
    const Position at = token().at;
    Nodes guards;
    while (accept("|")) {
      guards.push_back(expression());
      expect(sign);
      guards.push_back(expression());
    }
    if (guards.empty()) expect(sign);
    Node result = guards.empty() ? expression() : Node{Form::guarded, at, std::move(guards)};
    if (!accept("where")) return result;
    return {Form::steps, at, {declarations(), result}};
  }

  // Expressions.

  Node expression(int least_precedence = 0) {
    const auto guard = nested();
    Node left = operand();
    while (sees(Kind::infix) && !is_reserved(next_ + 1, ")")) {
      const Fixity fixity = fixity_of(token().text);
      if (fixity.precedence < least_precedence) break;
      const Node function = infix();
      left =
          applied(function, {left, expression(fixity.precedence + (fixity.groups_right ? 0 : 1))});
    }
    return left;
  }

  Node infix() {
    const Token& found = take();
    return named(found.at, found.text);
  }

  [[nodiscard]] bool sees_minus() const { return sees(Kind::infix) && token().text == "-"; }

  Node operand() {
    const Position at = token().at;
    if (sees_minus()) return negation(take().at);
    if (accept("\\")) return lambda(at);
    if (accept("let")) return let_in(declarations());
    if (accept("if")) return if_then(at);
    if (accept("case")) return case_of(at);
    if (accept("do")) {
      Nodes statements;
      block([&] { statements.push_back(statement()); });
      return do_block(at, std::move(statements));
    }
    Node function = atom();
    return applied(std::move(function), atoms());
  }

  Node negation(Position at) {
    const Node positive = expression(fixity_of("*").precedence);
    if (positive.form == Form::integer && !positive.text.starts_with('-')) {
      return {Form::integer, at, {}, "-" + positive.text};
    }
    return applied(from_prelude(at, "-"), {{Form::integer, at, {}, "0"}, positive});
  }

  Node lambda(Position at) {
    Nodes parts = atoms();
    if (parts.empty()) fail("a pattern");
    check_patterns(parts);
    expect("->");
    parts.push_back(expression());
    return {Form::lambda, at, {{Form::clause, at, std::move(parts)}}};
  }

  Node let_in(const Node& bound) {
    expect("in");
    return {Form::steps, bound.at, {bound, expression()}};
  }

  Node if_then(Position at) {
    Nodes parts{expression()};
    for (const char* word : {"then", "else"}) {
      expect(word);
      parts.push_back(expression());
    }
    return {Form::if_then, at, std::move(parts)};
  }

  Node case_of(Position at) {
    Nodes parts{expression()};
    expect("of");
    block([&] {
      const Node pattern = expression();
      check_patterns({&pattern, 1});
      parts.push_back({Form::clause, pattern.at, {pattern, right_side("->")}});
    });
    if (parts.size() == 1) fail("a pattern");
    return {Form::case_of, at, std::move(parts)};
  }

  /// Of a `do` or a list comprehension.
  Node statement() {
    if (accept("let")) {
      const Node bound = declarations();
      return is_reserved(next_, "in") ? let_in(bound) : bound;
    }
    const Position at = token().at;
    Node first = expression();
    if (!accept("<-")) return first;
    check_patterns({&first, 1});
    return {Form::bind, at, {first, expression()}};
  }

  [[nodiscard]] bool starts_an_atom() const {
    return sees(Kind::name) || sees(Kind::integer) || sees(Kind::string) || sees("(") ||
           sees("[") || sees("_") || sees("!");
  }

  Nodes atoms() {
    Nodes all;
    while (starts_an_atom()) all.push_back(atom());
    return all;
  }

  Node atom() {
    if (!starts_an_atom()) fail("an expression");
    const auto guard = nested();
    const Token& first = take();
    if (first.kind == Kind::integer) return {Form::integer, first.at, {}, first.text};
    if (first.kind == Kind::string) return {Form::string, first.at, {}, first.text};
    if (first.kind == Kind::name) {
      return accept("@") ? Node{Form::alias, first.at, {atom()}, first.text}
                         : named(first.at, first.text);
    }
    if (first.text == "_") return {Form::wildcard, first.at};
    if (first.text == "!") return {Form::strict, first.at, {atom()}};
    const bool is_list = first.text == "[";
    Node inside = is_list ? in_brackets(first.at) : in_parentheses(first.at);
    expect(is_list ? "]" : ")");
    return inside;
  }

  Node in_parentheses(Position at) {
    if (sees(")")) return tuple(at, {});
    if (sees(Kind::infix) && (!sees_minus() || is_reserved(next_ + 1, ")"))) {
      const Node function = infix();
      return sees(")") ? function : applied(from_prelude(at, "flip"), {function, expression()});
    }
    const Nodes items = separated_by_commas([&] { return expression(); });
    if (items.size() > 1) return tuple(at, items);
    return sees(Kind::infix) ? applied(infix(), items) : items.front();
  }

  Node in_brackets(Position at) {
    if (sees("]")) return named(at, "[]");
    Nodes items = separated_by_commas([&] { return expression(); });
    if (items.size() == 1 && accept("..")) {
      if (sees("]")) return applied(from_prelude(at, "enumFrom"), items);
      return applied(from_prelude(at, "enumFromTo"), {items.front(), expression()});
    }
    if (items.size() == 1 && accept("|")) {
      const Nodes qualifiers = separated_by_commas([&] { return statement(); });
      return comprehension(items.front(), qualifiers, named(at, "[]"));
    }
    return {Form::list, at, std::move(items)};
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  /// The column of the innermost block, and the first token of its current item.
  int indent_ = 0;
  std::size_t item_ = 0;
  int depth_ = 0;
};

}  // namespace

Node parse(std::string_view file, std::string_view text) {
  return Parser{tokenize(file, text)}.file();
}

}  // namespace lazy

// The state of lower(), whose parts call each other from three files.
#pragma once

#include <span>
#include <string>

#include "core.hpp"
#include "names.hpp"
#include "syntax.hpp"

namespace lazy {

/// A function evaluates what its first clause looks at, as far as the first pattern that can fail.
/// A caller that knows this need not make thunks for those arguments.
Strictness strictness_of(const Node& first_clause);

class Lowering {
 public:
  explicit Lowering(Program& program) : program_{program}, names_{program} {}

  void files(const Node& prelude, const Node& source);

 private:
  using Storage = Atom::Storage;

  // Definitions, in lower.cpp.

  void top_level(const Node& file);
  /// What a profile calls a thunk or function that has no name.
  [[nodiscard]] std::string place_of(const Node& node) const;
  void local_definitions(const Node& declarations, Block& block);
  const Atom* declare(const std::string& name, const Node& value, Storage storage);
  const Atom* add_static(const Atom* atom, const Node& value);
  Statement closure(const Atom* atom, const Node& value);

  // Each expression is lowered as the end of a block. These take such a block apart again.

  /// A block that cannot fail.
  Block total(const Node& node);
  const Atom* delayed(const Node& node, Block& block);
  /// Does the work now, but leaves a variable as it is.
  const Atom* computed(const Node& node, Block& block);
  const Atom* evaluated(const Node& node, Block& block);
  const Atom* operand(const Node& node, bool is_strict, Block& block);
  const Atom* force(Position at, const Atom* atom, Block& block);
  Atom* fresh_value();
  static const Atom* allocated(Statement closure, Block& block);

  // Expressions, in lower_expressions.cpp.

  /// Ends `block` with the value of `node`. Only guards can make that fail.
  void result(const Node& node, Block& block);
  static void give(const Node& node, const Atom* atom, Block& block);
  /// Null unless it is a literal that fits in an immediate.
  const Atom* small_integer(const Node& node);
  /// A large literal is a CAF that reads its digits.
  const Atom* integer(const Node& node);
  const Atom* string(const Node& node);
  /// From the back, so that few variables are live however long it is.
  const Atom* list(const Node& node, Block& block);
  /// Conditions and results alternate. One result more at the end is the alternative.
  void conditional(std::span<const Node> parts, Block& block);
  void steps(std::span<const Node> parts, Block& block);

  // Applications, in the same file.

  void application(const Node& node, Block& block);
  /// A known function with too few arguments becomes a lambda that makes a known call.
  Node as_lambda(const Node& node, std::size_t arity, Block& block);
  Atoms operands(std::span<const Node> nodes, const Strictness& strictness, Block& block);
  Atoms values(std::span<const Node> nodes, Block& block);
  void call(Position at, const Atom* function, std::span<const Node> arguments, Block& block);
  const Atom* construct(const Constructor& type, const Node& node, Block& block);
  void operation(const Builtin& builtin, const Node& node, Block& block);
  const Builtin* builtin_of(const Node& head);
  const Constructor& constructor(const Node& name);

  // Conditions, in lower_patterns.cpp.

  /// Fails unless `condition` is True. A comparison makes no Boolean on the way.
  void require(const Node& condition, Block& block);
  bool is_boolean(const Node& node, bool value);
  void compare(Position at, const Builtin& comparison, const Atoms& pair, Block& block);

  // Patterns, in the same file.

  void clauses(Position at, std::span<const Node> all, const Atoms& subjects, Block& block);
  /// Fails unless `subject` matches, and defines the pattern's variables.
  void match(const Node& pattern, const Atom* subject, Block& block);
  void match_constructor(const Node& pattern, const Atom* subject, Block& block);
  void match_list(Position at, const Nodes& elements, const Atom* list, Block& block);
  Atoms take_apart(const Node& name, const Atom* subject, Block& block);

  Program& program_;
  Names names_;
  /// Of the definition in hand.
  std::string global_name_;
};

}  // namespace lazy

// The constructs that are defined by others. Names that these invent have a '#', which no name in
// the source has.
#pragma once

#include <absl/types/span.h>

#include <span>

#include "syntax.hpp"

namespace lazy {

constexpr const char* prelude_prefix = "prelude#";

/// A variable or a constructor, by its first character.
Node named(Position at, const std::string& name);
/// The prelude's own, even if the program has hidden it.
Node from_prelude(Position at, const std::string& name);

Node applied(Node function, absl::Span<const Node> arguments);
Node tuple(Position at, const Nodes& fields);

/// An action is a function that has its effect when it is applied to (). Each statement is an
/// expression, a bind of one, or declarations.
Node do_block(Position at, Nodes statements);

/// Each qualifier is a condition, a bind or declarations. The list goes on with `rest`.
Node comprehension(const Node& element, std::span<const Node> qualifiers, const Node& rest);

/// Whether it matches anything, and evaluates nothing.
bool is_lazy(const Node& pattern);
/// Gives their variables. It is an error if one is bound twice, or if any part is no pattern.
Nodes check_patterns(std::span<const Node> patterns);

/// Adds `left = right` to some declarations: a clause of a function, or a definition for each
/// variable of a pattern.
void add_equation(Nodes& declarations, const Node& left, const Node& right);
/// Gives each function that ends in a `do` the action's argument too, to save a closure.
void absorb_actions(Nodes& declarations);

}  // namespace lazy

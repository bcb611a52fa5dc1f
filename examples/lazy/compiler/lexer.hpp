// From text to tokens.
#pragma once

#include <vector>

#include "source.hpp"

namespace lazy {

struct Token {
  /// `reserved` is keywords and punctuation. `infix` is an operator, or a name in backquotes.
  enum class Kind { name, integer, string, infix, reserved, end };

  Kind kind;
  /// A string's bytes, or an integer's digits. A character literal is an integer.
  std::string text;
  Position at;
  /// Its column for the layout rule, with a tab stop every eight.
  int indent;
  bool starts_line;
};

/// The last token is an `end`.
std::vector<Token> tokenize(std::string_view file, std::string_view text);

}  // namespace lazy

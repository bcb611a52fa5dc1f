// The functions that the prelude cannot define, or not as well.
#pragma once

#include <span>

#include "syntax.hpp"

namespace lazy {

using Arguments = std::span<const Node>;

struct Builtin {
  enum class Kind {
    arithmetic,  // see runtime/integers.h
    comparison,  // the same
    primitive,   // a C function that takes evaluated values and gives a step
    macro,       // stands for other syntax
  };

  Kind kind;
  std::string name;
  std::size_t arity;
  std::string c{};
  Node (*expand)(Position at, Arguments arguments) = nullptr;
};

std::span<const Builtin> builtins();

/// The prelude's True or False.
Node boolean(Position at, bool value);

}  // namespace lazy

// Options for a heap that random mutators will use.
#pragma once

#include <cstddef>
#include <string>

#include "tests/model/choices.hpp"

namespace thunkery::test {

inline constexpr std::size_t most_random_workers = 6;

struct RandomOptions {
  /// Takes one step of the choices. Zeros give the defaults, with one worker.
  explicit RandomOptions(Choices& choices);

  std::string text;
  /// For RandomMutator: small where the options make each allocation dear.
  std::size_t scale;
};

}  // namespace thunkery::test

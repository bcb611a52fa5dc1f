// Putting blocks together. Each function takes `inner` apart where that saves a frame or a thunk.
#pragma once

#include "core.hpp"

namespace lazy {

/// So many closures always fit in one reservation.
constexpr std::size_t max_closures = 64;

/// Allocations that follow each other come to share one heap check.
void append(Block& block, Statement statement);
void allocate(Block& block, Block closures);

/// Appends an attempt, or just its statements if they cannot fail. Says whether they can.
bool attempt(Block& block, Block inner);

/// Moves over the statements that come before the first branch or exit.
void hoist_straight_part(Block& block, Block& inner);

/// Whether it gives an atom, and before that at most allocates. Such work is not worth a thunk.
bool only_allocates(const Block& block);

}  // namespace lazy

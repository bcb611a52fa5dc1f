// `align` in C++, for a conservative collector. held_out.ml defines it.
#pragma once

#include <cstdint>
#include <utility>

#include "workloads.h"

namespace peers::distance {

enum class State : std::int32_t { extend, choose, evaluated };

// A thunk is updated in place. `first` is a neighbouring cell until then, and the path afterwards.
struct Cell {
  State state;
  std::int32_t penalty;
  void* first;
};
struct Choice : Cell {
  Cell* up;
  Cell* left;
};
using Row = List<Cell*>;

inline Int cost(const Ints* path) { return path == nullptr ? 0 : path->head; }

inline Ints* cheaper(Ints* a, Ints* b) { return cost(b) < cost(a) ? b : a; }

// Entering a thunk clears its fields, so that it keeps nothing alive once it has been evaluated.
template <class Memory>
Ints* force(Cell* cell) {
  if (cell->state == State::evaluated) return static_cast<Ints*>(cell->first);
  Ints* best = force<Memory>(static_cast<Cell*>(std::exchange(cell->first, nullptr)));
  if (cell->state == State::choose) {
    auto* choice = static_cast<Choice*>(cell);
    best = cheaper(best, force<Memory>(std::exchange(choice->up, nullptr)));
    best = cheaper(best, force<Memory>(std::exchange(choice->left, nullptr)));
  }
  Ints* path = create<Memory, Ints>(cost(best) + cell->penalty, best);
  cell->state = State::evaluated;
  cell->first = path;
  return path;
}

template <class Memory>
Cell* extend(std::int32_t penalty, Cell* cell) {
  return create<Memory, Cell>(State::extend, penalty, cell);
}

template <class Memory>
Ints* letters(Int n, Int seed) {
  Ints* acc = nullptr;
  for (; n > 0; --n, seed = next_random(seed)) acc = create<Memory, Ints>((seed >> 8) & 3, acc);
  return acc;
}

template <class Memory>
Row* first_row(Cell* left, const Ints* ys) {
  if (ys == nullptr) return nullptr;
  Cell* cell = extend<Memory>(1, left);
  return create<Memory, Row>(cell, first_row<Memory>(cell, ys->tail));
}

template <class Memory>
Row* next_row(Int x, Cell* diagonal, Cell* left, const Ints* ys, const Row* above) {
  if (ys == nullptr || above == nullptr) return nullptr;
  Cell* up = above->head;
  Cell* cell = x == ys->head ? extend<Memory>(0, diagonal)
                             : create<Memory, Choice>(Cell{State::choose, 1, diagonal}, up, left);
  return create<Memory, Row>(cell, next_row<Memory>(x, up, cell, ys->tail, above->tail));
}

// Not inlined, so that the caller's frame holds no stale pointer into the table.
template <class Memory>
[[gnu::noinline]] Cell* corner(Cell* origin, Ints* xs, const Ints* ys) {
  Cell* edge = origin;
  Row* row = first_row<Memory>(origin, ys);
  while (xs != nullptr) {
    Cell* diagonal = std::exchange(edge, extend<Memory>(1, edge));
    row = next_row<Memory>(pop<Keep>(xs), diagonal, edge, ys, row);
  }
  while (row != nullptr) edge = pop<Keep>(row);
  return edge;
}

template <class Memory>
Int align(Int n) {
  Cell origin{State::evaluated, 0, nullptr};
  Int acc = 0;
  for (Int round = 1; round <= 8; ++round) {
    Ints* xs = letters<Memory>(n, round);
    Ints* ys = letters<Memory>(n, round + 100);
    Ints* path = force<Memory>(corner<Memory>(&origin, xs, ys));
    while (path != nullptr) acc = mix(acc, pop<Keep>(path));
  }
  return acc;
}

}  // namespace peers::distance

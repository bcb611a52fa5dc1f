// A lazy dynamic programme: a table of thunks that grow old before they are forced, if ever.
#include "workloads/common.hpp"

namespace workloads {
namespace {

using thunkery::Code;
using thunkery::Frame;
using thunkery::Step;
using thunkery::Thunk;

struct Row : Constructor<0, 1> {
  Value cell;
  Ref<Row> rest;
};

struct Extend : Thunk {
  Int penalty;
  Value cell;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

struct Choose : Thunk {
  Value diagonal;
  Value up;
  Value left;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

// The rest of `extend` and of `choose`, once each neighbour has been evaluated.

struct AfterCell : Frame {
  Int penalty;
  static Code entry;
};

struct AfterDiagonal : Frame {
  Value up;
  Value left;
  static Code entry;
};

struct AfterUp : Frame {
  List best;
  Value left;
  static Code entry;
};

struct AfterLeft : Frame {
  List best;
  static Code entry;
};

Int cost(List path) { return path ? path->head : 0; }

List cheaper(List a, List b) { return cost(b) < cost(a) ? b : a; }

Step extended(Mutator& mutator, Int penalty, List path) {
  return return_value(mutator, make<Cons>(mutator, cost(path) + penalty, path));
}

Step Extend::compute(Mutator& mutator) const {
  return evaluate_for<AfterCell>(mutator, cell, penalty);
}

Step Choose::compute(Mutator& mutator) const {
  return evaluate_for<AfterDiagonal>(mutator, diagonal, up, left);
}

THUNKERY_THUNK(Extend)
THUNKERY_THUNK(Choose)

THUNKERY_ENTRY(AfterCell, mutator, path) {
  return extended(mutator, pop<AfterCell>(mutator).penalty, path.as<Cons>());
}

THUNKERY_ENTRY(AfterDiagonal, mutator, path) {
  const auto [up, left] = pop<AfterDiagonal>(mutator);
  return evaluate_for<AfterUp>(mutator, up, path.as<Cons>(), left);
}

THUNKERY_ENTRY(AfterUp, mutator, path) {
  const auto [best, left] = pop<AfterUp>(mutator);
  return evaluate_for<AfterLeft>(mutator, left, cheaper(best, path.as<Cons>()));
}

THUNKERY_ENTRY(AfterLeft, mutator, path) {
  return extended(mutator, 1, cheaper(pop<AfterLeft>(mutator).best, path.as<Cons>()));
}

List letters(Mutator& mutator, Size n, Int seed) {
  List list;
  for (; n > 0; --n, seed = next_random(seed)) list = make<Cons>(mutator, seed / 256 % 4, list);
  return list;
}

Ref<Row> first_row(Mutator& mutator, Value left, List ys) {
  if (!ys) return {};
  const Root cell{mutator, make<Extend>(keeping(mutator, ys), 1, left)};
  const Ref<Row> rest = first_row(mutator, cell, ys->tail);
  return make<Row>(mutator, cell, rest);
}

Ref<Row> next_row(Mutator& mutator, Int x, Value diagonal, Value left, List ys, Ref<Row> above) {
  if (!ys) return {};
  const Root cell{mutator, x == ys->head ? make<Extend>(keeping(mutator, ys, above), 0, diagonal)
                                         : make<Choose>(keeping(mutator, ys, above), diagonal,
                                                        above->cell, left)};
  const Ref<Row> rest = next_row(mutator, x, above->cell, cell, ys->tail, above->rest);
  return make<Row>(mutator, cell, rest);
}

/// The last cell of the table. Nothing else holds the table once this returns.
Value corner(Mutator& mutator, Size n, Int round) {
  Root xs{mutator, letters(mutator, n, round)};
  const Root ys{mutator, letters(mutator, n, round + 100)};
  Root edge{mutator, Value{}};
  Ref<Row> row = first_row(mutator, edge, ys);
  for (; xs.get(); xs = xs->tail) {
    const Value below = make<Extend>(keeping(mutator, row), 1, edge);
    const Value diagonal = edge;
    edge = below;
    row = next_row(mutator, xs->head, diagonal, below, ys, row);
  }
  Value last = edge;
  for (; row; row = row->rest) last = row->cell;
  return last;
}

}  // namespace

Checksum align(Mutator& mutator, Size n) {
  Checksum total = 0;
  for (Int round = 1; round <= 8; ++round) {
    List path = force(mutator, corner(mutator, n, round)).as<Cons>();
    for (; path; path = path->tail) total = mix(total, path->head);
  }
  return total;
}

}  // namespace workloads

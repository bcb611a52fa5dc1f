// `graph` in C++, for a conservative collector. held_out.ml defines it.
#pragma once

#include <algorithm>

#include "workloads.h"

namespace peers::network {

struct Vertex;
using Edges = List<Vertex*>;

struct EdgeCell {
  Edges* edges;
};

struct Vertex {
  Int id;
  EdgeCell* cell;
};

template <class Memory>
Vertex* make_vertex(Int id) {
  return create<Memory, Vertex>(id, create<Memory, EdgeCell>(nullptr));
}

// Returns the edges to the vertices that have not left.
template <class Memory>
Edges* present(const Edges* edges) {
  while (edges != nullptr && edges->head->cell->edges == nullptr) edges = edges->tail;
  if (edges == nullptr) return nullptr;
  return create<Memory, Edges>(edges->head, present<Memory>(edges->tail));
}

inline Int neighbour_ids(const Vertex* vertex) {
  Int acc = 0;
  for (Edges* edges = vertex->cell->edges; edges != nullptr;) acc += pop<Keep>(edges)->id;
  return acc;
}

template <class Memory>
Int graph(Int n) {
  const Int count = n / 4 + 1;
  Vertex* first = make_vertex<Memory>(0);
  Vertex** vertices = create_array<Memory, Vertex>(count);
  std::fill_n(vertices, count, first);
  Int seed = 1;
  const auto pick = [&](Int below) { return (seed = next_random(seed)) % below; };
  Int acc = 0;
  for (Int i = 1; i <= n; ++i) {
    Vertex*& slot = vertices[i < count ? i : pick(count)];
    if (i >= count) slot->cell->edges = nullptr;
    Vertex* v = slot = make_vertex<Memory>(i);
    for (int link = 0; link < 2; ++link) {
      Vertex* u = vertices[pick(std::min(i, count))];
      v->cell->edges = create<Memory, Edges>(u, v->cell->edges);
      u->cell->edges = create<Memory, Edges>(v, present<Memory>(u->cell->edges));
      acc = mix(acc, neighbour_ids(u));
    }
  }
  for (Int i = 0; i < count; ++i) acc = mix(acc, neighbour_ids(vertices[i]));
  return acc;
}

}  // namespace peers::network

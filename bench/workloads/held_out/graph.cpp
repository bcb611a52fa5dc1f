// A mutable graph whose vertices come and go: cycles, and stores into small old closures.
#include "workloads/common.hpp"

namespace workloads {
namespace {

using thunkery::Cell;

struct Vertex : Constructor<0, 1> {
  Int id;
  Ref<Cell> edges;
};

struct Edge : Constructor<0, 1> {
  Ref<Vertex> to;
  Ref<Edge> rest;
};

Ref<Edge> edges_of(Ref<Vertex> vertex) { return vertex->edges->value.as<Edge>(); }

void set_edges(Mutator& mutator, Ref<Vertex> vertex, Ref<Edge> edges) {
  store(mutator, vertex->edges, &Cell::value, edges);
}

Ref<Vertex> make_vertex(Mutator& mutator, Int id) {
  auto room = thunkery::reserve<Cell, Vertex>(mutator);
  return room.make<Vertex>(id, room.make<Cell>(Value{}));
}

/// The edges to vertices that have not left.
Ref<Edge> present(Mutator& mutator, Ref<Edge> edges) {
  while (edges && !edges_of(edges->to)) edges = edges->rest;
  if (!edges) return edges;
  const Root to{mutator, edges->to};
  const Ref<Edge> rest = present(mutator, edges->rest);
  return make<Edge>(mutator, to, rest);
}

std::int64_t ids(Ref<Edge> edges) {
  std::int64_t total = 0;
  for (; edges; edges = edges->rest) total += edges->to->id;
  return total;
}

}  // namespace

Checksum graph(Mutator& mutator, Size n) {
  const Int count = n / 4 + 1;
  const Value first = make_vertex(mutator, 0);
  const Root vertices{mutator, make_array(mutator, static_cast<std::size_t>(count), first)};
  Int seed = 1;
  const auto pick = [&](Int below) {
    seed = next_random(seed);
    return static_cast<std::size_t>(seed % below);
  };
  Checksum total = 0;
  for (Int i = 1; i <= n; ++i) {
    const std::size_t slot = i < count ? static_cast<std::size_t>(i) : pick(count);
    if (i >= count) set_edges(mutator, vertices->at(slot).as<Vertex>(), {});
    const Root v{mutator, make_vertex(mutator, i)};
    store(mutator, vertices, slot, v);
    for (int link = 0; link < 2; ++link) {
      const Root u{mutator, vertices->at(pick(std::min(i, count))).as<Vertex>()};
      const Ref<Edge> out = make<Edge>(mutator, u, edges_of(v));
      set_edges(mutator, v, out);
      const Ref<Edge> others = present(mutator, edges_of(u));
      const Ref<Edge> back = make<Edge>(mutator, v, others);
      set_edges(mutator, u, back);
      total = mix(total, ids(back));
    }
  }
  for (const Value v : vertices->elements()) total = mix(total, ids(edges_of(v.as<Vertex>())));
  return total;
}

}  // namespace workloads

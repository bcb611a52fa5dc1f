// thunkery-mistakes NAME: makes one of the mistakes that docs/debugging.md hunts down.
#include <array>
#include <cstring>
#include <iostream>
#include <map>
#include <string_view>
#include <thunkery/thunkery.hpp>

using namespace thunkery;  // NOLINT(google-build-using-namespace)

struct Point : Constructor<> {
  Int x;
  Int y;
};
struct Shape : Constructor<> {
  Ref<Bytes> name;
  Ref<Array> corners;
};

/// Allocates enough to bring on a collection.
void do_other_work(Mutator& mutator) {
  for (Int i = 0; i < 200'000; ++i) make<Point>(mutator, i, i);
}

Ref<Shape> make_triangle(Mutator& mutator) {
  const Root name{mutator, make_bytes(mutator, "triangle")};
  const Ref<Array> corners = make_array(mutator, 3);
  return make<Shape>(mutator, name, corners);
}

void forget_a_root(Mutator& mutator) {
  const Ref<Point> origin = make<Point>(mutator, 3, 4);
  do_other_work(mutator);
  std::cout << origin->x << '\n';
}

void skip_the_barrier(Mutator& mutator) {
  std::array<Value, 1> globals{make_triangle(mutator)};
  const ExternalRoots roots{mutator.heap(), "globals", globals};
  for (int i = 0; i < 2; ++i) do_other_work(mutator);
  const Value corner = make<Point>(mutator, 3, 4);
  globals[0].as<Shape>()->corners.closure()->fields()[1] = corner;
  do_other_work(mutator);
}

void write_past_the_end(Mutator& mutator) {
  const Root shape{mutator, make_triangle(mutator)};
  std::memcpy(shape->name->elements().data(), "equilateral", sizeof "equilateral");
  do_other_work(mutator);
}

void hold_on(Mutator& mutator) {
  const Handle cache{mutator.heap(), make_triangle(mutator)};
  const Value corner = make<Point>(mutator, 3, 4);
  store(mutator, cache->corners, 2, corner);
  std::cout << show(cache) << '\n';
  for (const std::string& step : retaining_path(mutator.heap(), corner)) std::cout << step << '\n';
}

int main(int argc, char** argv) try {
  const std::map<std::string_view, void (*)(Mutator&)> mistakes{{"root", forget_a_root},
                                                                {"barrier", skip_the_barrier},
                                                                {"overflow", write_past_the_end},
                                                                {"leak", hold_on}};
  if (argc != 2 || !mistakes.contains(argv[1])) {
    std::cerr << "usage: THUNKERY_OPTIONS=debug thunkery-mistakes root|barrier|overflow|leak\n";
    return 2;
  }
  Heap heap;
  Mutator mutator{heap};
  mistakes.at(argv[1])(mutator);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

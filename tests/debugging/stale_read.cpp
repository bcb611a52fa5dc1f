// usage: stale-read block | hole | none
// Reads a closure that has been freed, for a memory checker to catch.
#include <iostream>
#include <string_view>
#include <thunkery/thunkery.hpp>

using namespace thunkery;  // NOLINT(google-build-using-namespace)

int main(int /*argc*/, char** argv) try {
  const std::string_view mode = argv[1];
  Heap heap;
  Mutator mutator{heap};
  const Root neighbour{mutator, make_pinned<Double>(mutator, 1.0)};
  const Ref<Double> unrooted =
      mode == "hole" ? make_pinned<Double>(mutator, 2.0) : make<Double>(mutator, 2.0);
  collect(mutator);
  std::cout << "read " << (mode == "none" ? neighbour->value : unrooted->value) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 1;
}

// A second heap on the random mutator's thread, which must have nothing to do with the first.
#include "tests/model/api.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

void RandomMutator::visit_another_heap() {
  const char* const options = "verify, workers=1, max-heap=4M, stop-warning=6000";
  Owned heap;
  std::shared_ptr<Mutator> mutator;
  if (in_c()) {
    const auto c_heap = owned(thk_heap_create(options), thk_heap_destroy);
    heap = c_heap;
    const auto c_mutator = owned(thk_mutator_create(c_heap.get()), thk_mutator_destroy);
    mutator = {c_mutator, &Mutator::of(c_mutator.get())};
  } else {
    const auto cpp_heap = std::make_shared<Heap>(Options::parse(options));
    heap = cpp_heap;
    mutator = std::make_shared<Mutator>(*cpp_heap);
  }
  require(mutator->heap().options().stop_warning_ms == 6000, "a heap has other options");

  const Counters before = statistics();
  const auto length = static_cast<Int>(1 + below(100));
  const Root list{*mutator, range(*mutator, 1, length)};
  Api{*mutator, in_c()}.collect(one_in(2) ? Collection::minor : Collection::major);
  require(workloads::sum(list) == length * (length + 1) / 2, "a list in another heap differs");
  require(statistics().collections() == before.collections(), "one heap collected another");
  require_thrown<std::invalid_argument>([&] { return api().pin(list); },
                                        "a closure was pinned in another heap");
  require_sound(thk_heap_of(&mutator->registers()));
}

}  // namespace thunkery::test

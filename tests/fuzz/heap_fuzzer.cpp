// The input is a script for the random mutator: a record for the options, one for how full the heap
// starts, and one for each step.
#include <climits>
#include <cstdlib>
#include <iostream>

#include "tests/model/ballast.hpp"
#include "tests/model/random_mutator.hpp"
#include "tests/model/random_options.hpp"
#include "tests/soak/watchdog.hpp"

namespace thunkery::test {
namespace {

void run_script(Choices choices) {
  const RandomOptions chosen{choices};
  const Options options = Options{.use_environment = false}.with(chosen.text);
  choices.begin_step();
  const bool starts_full = can_take_ballast(options) && choices.below(4) != 0;
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (std::getenv("THUNKERY_FUZZ_VERBOSE") != nullptr) {
    std::cerr << chosen.text << " scale " << chosen.scale << (starts_full ? ", full\n" : "\n");
  }

  Graph graph;
  Heap heap{options};
  Mutator mutator{heap};
  if (choices.one_in(2)) {
    pass_over_warnings(thk_heap_of(&mutator.registers()));
  } else {
    pass_over_warnings(heap);
  }
  {
    RandomMutator random{mutator, graph, choices, chosen.scale};
    const Handle<> ballast = starts_full ? make_ballast(mutator, choices) : Handle<>{heap};
    random.run(INT_MAX);
    random.collect_and_compare();
  }
  require_empty(mutator);
}

}  // namespace
}  // namespace thunkery::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // libFuzzer's own timeout takes a pause for a hang, and shows one thread.
  static thunkery::test::Watchdog watchdog{std::chrono::minutes{5}};
  watchdog.feed();
  thunkery::test::run_script(thunkery::test::Choices{std::span{data, size}});
  return 0;
}

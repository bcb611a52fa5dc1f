#include "tests/model/ballast.hpp"

#include "tests/model/checks.hpp"
#include "tests/model/permanent.hpp"

namespace thunkery::test {

bool can_take_ballast(const Options& options) {
  return options.max_heap != 0 && options.max_heap <= 6 << 20 &&
         (options.stress == 0 || options.stress >= 50);
}

Handle<> make_ballast(Mutator& mutator, Choices& choices) {
  const auto bag_bytes = choices.one_of<std::size_t>({3000, 9000, 16'000, 30'000});
  const auto placement = choices.one_of({Placement::movable, Placement::pinned});
  const std::size_t room = 4096 * choices.below(128);
  Handle<> bags{mutator.heap()};
  try {
    for (;;) {
      const Value bag = make_raw_array<char>(mutator, bag_bytes, placement);
      bags = make<Two>(mutator, bag, bags.get());
    }
  } catch (const HeapExhausted&) {
    require_sound(mutator.heap());
  }
  for (std::size_t freed = 0; freed < room && bags.get().is_pointer(); freed += bag_bytes)
    bags = bags.get().as<Two>()->second;
  return bags;
}

}  // namespace thunkery::test

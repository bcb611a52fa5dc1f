// What random mutators on one heap do with each other's closures. Those are not in any model:
// each says itself what it should be.
#include <stdexcept>
#include <thread>

#include "tests/model/api.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

/// The list from `n` down to 1, lazily.
struct Countdown : Thunk {
  Int n;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

struct Link : Constructor<> {
  Int n;
  Value rest;
};

Step Countdown::compute(Mutator& mutator) const {
  if (n == 0) return return_value(mutator, Value{});
  const Value rest = make<Countdown>(mutator, n - 1);
  return return_value(mutator, make<Link>(mutator, n, rest));
}
THUNKERY_THUNK(Countdown)

}  // namespace

void RandomMutator::call_out() {
  const auto call_back = [&](Mutator& inside) {
    require(&inside == &mutator_ && thk_is_inside(c_mutator_), "a callback did not come back in");
    range(inside, 1, 10);
  };
  const auto outside = [&] {
    if (!is_alone()) std::this_thread::yield();
    if (one_in(2)) {
      // It only leaves and returns.
    } else if (in_c()) {
      const auto callback = owned(thk_callback_create(c_heap_), thk_callback_destroy);
      call_back(Mutator::of(thk_callback_mutator(callback.get())));
    } else {
      call_back((one_in(2) ? Callback{heap_} : Callback{mutator_}).mutator());
    }
    require(!thk_is_inside(c_mutator_), "a foreign call is not outside");
  };

  Both kept = any_value();
  if (in_c()) {
    const Root root{mutator_, kept.real};
    {
      thk_leave(c_mutator_);
      const absl::Cleanup reenter = [&] { thk_reenter(c_mutator_); };
      outside();
    }
    kept.real = root;
  } else {
    foreign_call(keeping(mutator_, kept.real), outside);
  }
  keep(kept);
}

void RandomMutator::use_the_exchange() {
  if (is_alone()) return call_out();
  const std::size_t index = below((*exchange_)->size());
  Value held = load((*exchange_)->at(index));
  if (one_in(4)) {
    const Value fresh = make<Countdown>(keeping(mutator_, held), static_cast<Int>(below(30)));
    if (one_in(2)) return store(mutator_, *exchange_, index, fresh);
    compare_and_swap(mutator_, *exchange_, index, held, fresh);
    return;
  }
  if (one_in(4)) return call_out();

  // Whichever thread evaluates a link, all must get the same one.
  for (Value link = force(keeping(mutator_, held), held); link.is_pointer();) {
    if (link != peek(held)) throw std::runtime_error{"a shared thunk has two values"};
    const Int n = link.as<Link>()->n;
    held = link.as<Link>()->rest;
    link = force(keeping(mutator_, held), held);
    if ((link.is_pointer() ? link.as<Link>()->n : 0) != n - 1)
      throw std::runtime_error{"a shared list differs"};
  }
}

}  // namespace thunkery::test

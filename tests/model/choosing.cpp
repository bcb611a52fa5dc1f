// How the random mutator picks its operands.
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

std::size_t RandomMutator::any_length() { return below(one_in(12) ? scale_ : 12); }

Both RandomMutator::any_value() {
  if (one_in(12)) {
    // Half of them look like addresses in the heap, but for their low bits.
    const Word bits = one_in(2) ? places_[below(places_.size())].get().bits()
                                : static_cast<Word>(choices_.bits());
    const Int number = static_cast<Int>(bits) >> immediate_shift;
    return {Value::integer(number), number};
  }
  if (one_in(20)) return statics_[below(statics_.size())];
  const Place& place = places_[below(places_.size())];
  Both both{place.get(), place.model};
  for (Both parent = both.settled();
       parent.node() != nullptr && !parent.node()->words.empty() && !one_in(3);
       parent = both.settled()) {
    const Both child = parent.child(below(parent.node()->words.size()));
    if (child.node() == nullptr) break;
    both = child;
  }
  if (both.real.is_pointer() && one_in(10))
    both.real = Value::pointer(both.real.closure(), Tag::unknown);
  return both;
}

Both RandomMutator::any_node(const std::function<bool(const Node&)>& wanted) {
  for (int attempt = 0; attempt < 20; ++attempt) {
    const Both both = any_value().settled();
    if (both.node() != nullptr && !both.node()->is_static && (!wanted || wanted(*both.node())))
      return both;
  }
  return {};
}

/// Often the bits of a real pointer, which the collector must leave alone.
RawWord RandomMutator::any_raw_word() {
  return {one_in(2) ? any_value().real.bits() : static_cast<Word>(choices_.bits())};
}

}  // namespace thunkery::test

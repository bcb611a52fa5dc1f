// Fills a heap and then frees a little, so that a short run can exhaust it.
#pragma once

#include "tests/model/choices.hpp"
#include "thunkery/thunkery.hpp"

namespace thunkery::test {

/// Whether the heap is small, and collects rarely enough, for filling it to be quick.
bool can_take_ballast(const Options& options);

[[nodiscard]] Handle<> make_ballast(Mutator& mutator, Choices& choices);

}  // namespace thunkery::test

// What must hold of a heap that random mutators use. A failure is a std::runtime_error.
#pragma once

#include <stdexcept>

#include "thunkery/c/heap.h"
#include "thunkery/thunkery.hpp"

namespace thunkery::test {

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error{otherwise};
}

/// Other exceptions pass through, as any call may exhaust the heap.
template <class Error>
void require_thrown(const auto& call, const char* otherwise) {
  try {
    call();
  } catch (const Error&) {
    return;
  } catch (const Raised&) {
    // The random mutator passes over these.
  }
  throw std::runtime_error{otherwise};
}

/// The model drops CAFs and makes up raw words on purpose.
void pass_over_warnings(Heap& heap);
void pass_over_warnings(thk_heap* heap);

void require_sound(Heap& heap);
void require_sound(thk_heap* heap);

/// Once every root and every other mutator has gone: collects, runs the finalizers, and requires
/// that nothing is left. It requires only soundness of a conservative heap.
void require_empty(Mutator& mutator);

}  // namespace thunkery::test

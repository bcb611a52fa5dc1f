// Running other mutators beside a test's own.
#pragma once

#include <atomic>
#include <barrier>
#include <functional>
#include <thread>
#include <vector>

#include "tests/support/lazy.hpp"

namespace thunkery::test {

/// Runs `body(Mutator&, index)` on `count` new threads, and waits for them outside the heap.
inline void on_threads(Mutator& waiter, int count, const std::function<void(Mutator&, int)>& body) {
  const ForeignCall outside{waiter};
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      Mutator mutator{waiter.heap()};
      body(mutator, i);
    });
  }
}

/// Waits outside the heap.
inline void await(Mutator& mutator, const std::function<bool()>& condition) {
  const ForeignCall outside{mutator};
  while (!condition()) std::this_thread::yield();
}

}  // namespace thunkery::test

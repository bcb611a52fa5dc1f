// Running other threads beside a test's own.
#pragma once

#include <pthread.h>

#include <algorithm>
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

inline void on_a_native_stack_of(std::size_t bytes, std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  const auto least = static_cast<std::size_t>(PTHREAD_STACK_MIN);  // 128 KiB on some targets
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, std::max(bytes, least)), 0);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace thunkery::test

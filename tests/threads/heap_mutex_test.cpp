// The heap's lock, as its first thread's favour ends.
#include "gc/threads/heap_mutex.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "gc/threads/process_fence.hpp"

namespace thunkery::test {
namespace {

TEST(ThreadedMutex, FavoursItsFirstThreadUntilAnotherTakesIt) {
  gc::HeapMutex mutex;
  const auto use = [&] { const std::scoped_lock lock{mutex}; };
  use();
  use();
  EXPECT_EQ(mutex.has_a_favourite(), gc::can_fence_process());
  std::thread{use}.join();
  use();
  EXPECT_FALSE(mutex.has_a_favourite());
}

TEST(ThreadedMutex, ItsFavouriteMayLockAgainWhileAnotherWaits) {
  gc::HeapMutex mutex;
  mutex.lock();
  mutex.unlock();
  int step = 0;
  std::unique_lock outer{mutex};
  const std::jthread other{[&] {
    const std::scoped_lock lock{mutex};
    EXPECT_EQ(step, 2);
  }};
  while (mutex.has_a_favourite()) std::this_thread::yield();
  {
    const std::scoped_lock inner{mutex};
    step = 1;
  }
  std::this_thread::yield();
  step = 2;
  outer.unlock();
}

TEST(ThreadedMutex, NoUpdateIsLostAsTheFavourEnds) {
  for (int round = 0; round < 100; ++round) {
    gc::HeapMutex mutex;
    std::atomic<int> total = 0;
    const auto add = [&] {
      const std::scoped_lock lock{mutex};
      total.store(total.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    };
    add();
    int added = 1;
    std::atomic<bool> has_finished = false;
    const std::jthread other{[&] {
      for (int i = 0; i < 100; ++i) add();
      has_finished = true;
    }};
    for (; !has_finished; ++added) add();
    ASSERT_EQ(total, added + 100);
  }
}

}  // namespace
}  // namespace thunkery::test

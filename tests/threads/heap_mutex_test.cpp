// The heap's lock, as its first thread's favour ends.
#include "gc/threads/heap_mutex.hpp"

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/membarrier.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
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

/// The other thread runs `prepare` first.
void expect_another_to_wait_for_the_favourite(void (*prepare)()) {
  gc::HeapMutex mutex;
  mutex.lock();
  mutex.unlock();
  int step = 0;
  std::unique_lock outer{mutex};
  const std::jthread other{[&] {
    prepare();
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

TEST(ThreadedMutex, ItsFavouriteMayLockAgainWhileAnotherWaits) {
  expect_another_to_wait_for_the_favourite([] {});
}

/// For this thread alone, until it ends. False if the system has no such filters.
bool forbid_membarrier() {
  std::array<sock_filter, 4> filter{{
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ, 0, 1, SYS_membarrier},
      {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | EPERM},
      {BPF_RET, 0, 0, SECCOMP_RET_ALLOW},
  }};
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
         prctl(PR_SET_SECCOMP, static_cast<unsigned long>(SECCOMP_MODE_FILTER), &program) == 0;
}

TEST(ThreadedMutex, TheFavourStillEndsOnceASandboxForbidsMembarrier) {
  bool can_forbid = false;
  std::thread{[&] { can_forbid = forbid_membarrier(); }}.join();
  if (!can_forbid || !gc::can_fence_process()) GTEST_SKIP() << "it needs seccomp and membarrier";
  expect_another_to_wait_for_the_favourite([] {
    EXPECT_TRUE(forbid_membarrier());
    EXPECT_EQ(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0), -1);
  });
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

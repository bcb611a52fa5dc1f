#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include "closures/static_references.hpp"
#include "tests/support/child.hpp"
#include "tests/support/lazy.hpp"
#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

TEST(Fork, LeavesTheChildNoLockThatAnotherThreadHeld) {
  Code* const code = [](Mutator& /*mutator*/, Value /*self*/) { return Step{}; };
  const Srt table{code, {}};
  std::atomic<bool> is_held = false;
  const std::jthread holder{[&] {
    static_references().visit_tables_of(code, [&](const Srt& /*table*/) {
      is_held = true;
      std::this_thread::sleep_for(std::chrono::milliseconds{50});
    });
  }};
  while (!is_held) std::this_thread::yield();
  in_a_child([&] { const Srt another{code, {}}; });
}

TEST(Fork, TheChildUsesAHeapWhileOtherThreadsMakeHeapsAndRegisterTables) {
  if (!can_fork_among_threads) GTEST_SKIP() << "qemu and the sanitizers cannot fork among threads";
  const auto use_a_heap = [] {
    Runtime runtime{"verify,workers=2"};
    const Root list{runtime.mutator, range(runtime.mutator, 1, 100)};
    runtime.major();
    EXPECT_EQ(sum(list), sum_to(100));
  };
  // Of the tables that can be registered, only an SRT is freed again.
  const auto register_an_srt = [] { const Srt table{Padding::entry, {}}; };
  std::atomic<int> started = 0;
  const auto repeat = [&](const std::stop_token& stop, void (*work)()) {
    work();
    ++started;
    while (!stop.stop_requested()) work();
  };
  const std::jthread heaps{repeat, use_a_heap};
  const std::jthread tables{repeat, register_an_srt};
  while (started < 2) std::this_thread::yield();
  for (int i = 0; i < 20 && !HasFailure(); ++i) {
    in_a_child([&] {
      EXPECT_EQ(make_table({.name = "New", .layout = PointersFirst{1}})->name(), "New");
      EXPECT_EQ(make_static<Cons>(1, List{})->head, 1);
      register_an_srt();
      use_a_heap();
    });
  }
}

/// Forks while another thread has a mutator, and is inside or outside in the middle of two thunks.
void fork_beside_a_mutator(bool is_inside,
                           const std::function<void(LazyRuntime&, Value)>& in_child) {
  LazyRuntime runtime;
  std::atomic<Mutator*> other = nullptr;
  std::atomic<bool> is_ready = false;
  std::atomic<bool> is_over = false;
  const auto wait = [&, parent = getpid()](Value /*held*/) {
    if (getpid() != parent) return integer(7);
    std::optional<ForeignCall> outside;
    if (!is_inside) outside.emplace(*other.load());
    is_ready = true;
    while (!is_over) std::this_thread::yield();
    return integer(0);
  };
  const Handle thunk{runtime.heap, runtime.by_hand(wait)};
  const std::jthread thread{[&] {
    Mutator own{runtime.heap};
    other = &own;
    const Root list{own, range(own, 1, 100)};
    force(own, thunk);
  }};
  await(runtime.mutator, [&] { return is_ready.load(); });
  in_a_child([&] { in_child(runtime, thunk.get()); });
  is_over = true;
}

TEST(Fork, TheChildUsesAHeapWhoseOtherMutatorsWereOutside) {
  if (!can_fork_among_threads) GTEST_SKIP();
  fork_beside_a_mutator(false, [](LazyRuntime& runtime, Value thunk) {
    const Root kept{runtime.mutator, thunk};
    // The new threads are given the stack of the one that has gone.
    on_threads(runtime.mutator, 2, [](Mutator& own, int /*index*/) { range(own, 1, 200'000); });
    runtime.allocate_garbage(20 * mib);
    runtime.major();
    EXPECT_EQ(runtime.force_integer(kept), 7);
    EXPECT_EQ(runtime.violations(), "");
  });
}

TEST(Fork, TheChildIsRefusedAHeapWithRootsOnTheStackOfAThreadThatHasGone) {
  if (!can_fork_among_threads) GTEST_SKIP();
  Runtime runtime;
  std::atomic<bool> is_ready = false;
  std::atomic<bool> is_over = false;
  const std::jthread thread{[&] {
    Mutator own{runtime.heap};
    Value registers;
    const ExternalRoots roots{runtime.heap, "registers", std::span{&registers, 1}};
    const ForeignCall outside{own};
    is_ready = true;
    while (!is_over) std::this_thread::yield();
  }};
  await(runtime.mutator, [&] { return is_ready.load(); });
  in_a_child(
      [&] { EXPECT_THAT([&] { runtime.major(); }, throws<std::logic_error>("external roots")); });
  is_over = true;
}

TEST(Fork, TheChildIsRefusedAHeapThatAnotherThreadWasInside) {
  if (!can_fork_among_threads) GTEST_SKIP();
  fork_beside_a_mutator(true, [](LazyRuntime& runtime, Value thunk) {
    const auto is_refused = throws<std::logic_error>("child of a fork");
    EXPECT_THAT([&] { runtime.allocate_garbage(20 * mib); }, is_refused);
    EXPECT_THAT([&] { runtime.major(); }, is_refused);
    EXPECT_THAT([&] { force(runtime.mutator, thunk); }, is_refused);
    EXPECT_THAT([&] { Mutator{runtime.heap}; }, is_refused);
    Runtime fresh;
    fresh.allocate_garbage(20 * mib);
  });
}

}  // namespace
}  // namespace thunkery::test

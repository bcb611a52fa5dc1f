#include <sched.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "gc/system/cpus.hpp"
#include "gc/threads/helpers.hpp"
#include "tests/support/child.hpp"
#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

Value tree(Mutator& mutator, int depth, const std::function<Value()>& leaf = {}) {
  if (depth == 0) return leaf ? leaf() : integer(1);
  const Root left{mutator, tree(mutator, depth - 1, leaf)};
  const Value right = tree(mutator, depth - 1, leaf);
  return make<Pair>(mutator, left, right);
}

Int leaves(Value value) {
  return value.is_immediate() ? value.as_integer()
                              : leaves(value.as<Pair>()->first) + leaves(value.as<Pair>()->second);
}

/// Whether a helper takes any work depends on the scheduler, so this collects until one has.
void collect_until_a_steal(Runtime& runtime) {
  while (runtime.growth_of(&Statistics::steals, [&] { runtime.major(); }) == 0) continue;
}

std::vector<std::string> states_of_helpers() {
  std::vector<std::string> states;
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
    std::string id;
    std::string name;
    std::string state;
    std::ifstream{task.path() / "stat"} >> id >> name >> state;
    if (name == "(thunkery-gc)") states.push_back(state);
  }
  return states;
}

TEST(Parallel, HelpersStealWorkFindExactlyWhatIsAliveAndThenSleep) {
  Runtime runtime{"verify,workers=4"};
  const Root root{runtime.mutator, tree(runtime.mutator, 17)};
  collect_until_a_steal(runtime);
  EXPECT_EQ(leaves(root), 1 << 17);
  EXPECT_EQ(runtime.live_bytes(), ((1U << 17U) - 1) * cons_bytes);
  EXPECT_GE(states_of_helpers().size(), 1U);
  while (!testing::Value(states_of_helpers(), testing::Each("S"))) std::this_thread::yield();
}

TEST(Parallel, SharingIndirectionsSelectorsAndEphemeronsComeOutAsOnOneThread) {
  LazyRuntime runtime{"verify,workers=3,nursery=32M"};
  Mutator& mutator = runtime.mutator;
  const Root shared{mutator, tree(mutator, 1)};
  const Root weak{mutator, make_array(mutator, 5000)};
  std::size_t count = 0;
  const Root root{mutator, tree(mutator, 15, [&]() -> Value {
                    const Value dead = make_weak(mutator, runtime.cons(0));
                    store(mutator, weak, ++count % weak->size(), dead);
                    if (count % 2 == 0)
                      return make_selector(mutator, make<Pair>(mutator, Value{}, shared), 1);
                    Value thunk = runtime.delay(shared);
                    force(keeping(mutator, thunk), thunk);
                    return thunk;
                  })};
  runtime.major();
  EXPECT_EQ(leaves(root), 2 << 15);
  EXPECT_EQ(runtime.live_bytes(),
            (1U << 15U) * cons_bytes + 5002 * word_size + 5 * word_size * 5000);
  for (const Value pointer : weak->elements()) ASSERT_FALSE(pointer.as<Ephemeron>()->key());
}

TEST(Parallel, RunningOutOfToSpaceLosesNothing) {
  Runtime runtime{"verify,workers=3,max-heap=8M"};
  runtime.replace_at_random(40, 4 * mib, 12 * mib);
  const Root root{runtime.mutator, tree(runtime.mutator, 15)};
  runtime.replace_at_random(200, 3 * mib, 12 * mib);
  EXPECT_EQ(leaves(root), 1 << 15);
}

TEST(Parallel, ByDefaultOnlyLargeCollectionsAreAndOnlyWithMoreThanOneProcessor) {
  const auto parallel_collections = [](int depth) {
    Runtime runtime{""};
    const Root root{runtime.mutator, tree(runtime.mutator, depth)};
    runtime.allocate_garbage(20 * mib);
    runtime.major();
    return runtime.statistics().parallel_collections;
  };
  EXPECT_EQ(parallel_collections(12), 0U);
  EXPECT_EQ(parallel_collections(20) > 0, gc::usable_cpus() > 1);

  std::jthread{[&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(parallel_collections(20), 0U);
  }}.join();
}

TEST(Parallel, HelpersThatGetNoWorkAreCalledEverLessOften) {
  Runtime runtime{""};
  const Root list{runtime.mutator, range(runtime.mutator, 1, cells_in(3 * mib))};
  runtime.make_all_old();
  const auto collect_often = [&] {
    for (int i = 0; i < 60; ++i) runtime.major();
  };
  EXPECT_LE(runtime.growth_of(&Statistics::parallel_collections, collect_often), 6U);
}

TEST(Parallel, HeapsOnSeveralThreadsShareTheHelpers) {
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread{[] {
      Runtime runtime{"workers=2"};
      const Root root{runtime.mutator, tree(runtime.mutator, 15)};
      for (int i = 0; i < 20; ++i) runtime.major();
      EXPECT_EQ(leaves(root), 1 << 15);
    }};
  }
}

TEST(Parallel, HelpersBlockTheHostsSignalsButNotTheirOwnFaults) {
  struct ReadMask final : gc::Helpers::Job {
    void help(gc::WorkList& /*work*/) noexcept override {
      pthread_sigmask(SIG_BLOCK, nullptr, &mask);
      is_read = true;
    }
    sigset_t mask{};
    std::atomic<bool> is_read = false;
  } job;
  gc::Helpers* helpers = gc::Helpers::hire(job);
  helpers->call_one(1);
  while (!job.is_read) std::this_thread::yield();
  helpers->dismiss();
  for (const int signal : {SIGINT, SIGALRM}) EXPECT_EQ(sigismember(&job.mask, signal), 1) << signal;
  for (const int signal : {SIGSEGV, SIGBUS}) EXPECT_EQ(sigismember(&job.mask, signal), 0) << signal;
}

TEST(Parallel, AfterAForkBothProcessesCollectInParallel) {
  if (!can_fork_among_threads) GTEST_SKIP() << "qemu and the sanitizers cannot fork among threads";
  Runtime runtime{"verify,workers=2"};
  const Root root{runtime.mutator, tree(runtime.mutator, 17)};
  const auto collect_in_parallel = [&] {
    collect_until_a_steal(runtime);
    EXPECT_EQ(leaves(root), 1 << 17);
  };
  collect_in_parallel();
  in_a_child(collect_in_parallel, collect_in_parallel);
}

TEST(Parallel, ASlotOfAnAmbiguousRootIsFollowedOnce) {
  for (const std::size_t count : {70U, 100U, 300U}) {
    Runtime runtime{"verify,workers=2"};
    std::vector<Value> cells(count);
    const ConservativeRoots roots{runtime.heap, std::as_bytes(std::span{cells})};
    for (Value& cell : cells) cell = make<Cell>(runtime.mutator, Value{});
    // The cells grow old in place in the second collection, and what they point to moves.
    runtime.allocate_garbage(512 * kib);
    runtime.minor();
    const Root all{runtime.mutator, make_array(runtime.mutator, count)};
    for (std::size_t i = 0; i < count; ++i) {
      runtime.allocate_garbage(kib);
      const List young = runtime.cons(1);
      store(runtime.mutator, cells[i].as<Cell>(), &Cell::value, young);
      store(runtime.mutator, all, i, young);
    }
    runtime.minor();
    for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(cells[i].as<Cell>()->value, all->at(i));
  }
}

}  // namespace
}  // namespace thunkery::test

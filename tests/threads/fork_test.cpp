#include <atomic>
#include <chrono>
#include <thread>

#include "closures/static_references.hpp"
#include "tests/support/child.hpp"
#include "tests/support/lazy.hpp"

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

}  // namespace
}  // namespace thunkery::test

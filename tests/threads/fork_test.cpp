#include <atomic>
#include <chrono>
#include <thread>

#include "closures/static_references.hpp"
#include "tests/support/child.hpp"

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

}  // namespace
}  // namespace thunkery::test

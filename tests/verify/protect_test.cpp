#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

[[gnu::noinline]] Int read_the_head(List list) {
  return *static_cast<const volatile Int*>(&list->head);
}

TEST(ProtectDeathTest, TheFirstReadThroughAnUnrootedPointerSaysWhichCollectionMovedWhat) {
  Runtime runtime{"debug"};
  runtime.minor();
  const List unrooted = runtime.cons(1);
  const Root rooted{runtime.mutator, unrooted};
  runtime.minor();
  runtime.minor();
  EXPECT_DEATH(read_the_head(unrooted),
               "stale-pointer.*the Cons at 0x[0-9a-f]+, which collection 2 moved.*after collection "
               "3\n  backtrace  [^\n]*" +
                   symbol("read_the_head") + ".*use Root");
}

TEST(ProtectDeathTest, OldClosuresMoveTooAndDeadOnesAreTold) {
  Runtime runtime{"protect"};
  const Root rooted{runtime.mutator, range(runtime.mutator, 1, 100'000)};
  runtime.make_all_old();
  const List old = rooted;
  const List dead = runtime.cons(2);
  const Ref<Bytes> large = make_raw_array<char>(runtime.mutator, 100'000);
  const volatile char* last_byte = &large->at(99'999);
  runtime.minor();
  EXPECT_DEATH(read_the_head(old), "Cons at .* moved");
  EXPECT_DEATH(read_the_head(dead), "Cons at .* found unreachable and freed");
  EXPECT_DEATH(static_cast<void>(*last_byte + 1), "RawArray<char> at .* freed");
}

TEST(ProtectDeathTest, OtherFaultsGoToTheHandlerThatWasThere) {
  if (is_emulated) GTEST_SKIP() << "it needs a fresh process, and the emulator cannot start one";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto fault_elsewhere = [](void (*host_handler)(int), unsigned flags = 0) {
    struct sigaction action {};
    action.sa_handler = host_handler;
    action.sa_flags = static_cast<int>(flags);
    sigaction(SIGSEGV, &action, nullptr);
    const Runtime runtime{"protect"};
    *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) =
        1;
  };
  const auto exit_if_unblocked = [](int signal) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    _exit(sigismember(&blocked, signal) != 0 ? 42 : 43);
  };
  EXPECT_EXIT(fault_elsewhere(exit_if_unblocked), testing::ExitedWithCode(42), "");
  EXPECT_EXIT(fault_elsewhere(exit_if_unblocked, SA_NODEFER), testing::ExitedWithCode(43), "");
  EXPECT_EXIT(fault_elsewhere([](int /*signal*/) {}, SA_RESETHAND),
              testing::KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT(fault_elsewhere(nullptr), testing::KilledBySignal(SIGSEGV), "");
}

TEST(Protect, AStalePointerThatIsStoredIsToldOfItsClosureToo) {
  Runtime runtime{"debug"};
  const List unrooted = runtime.cons(1);
  runtime.minor();
  const Root stale{runtime.mutator, unrooted};
  EXPECT_THAT(runtime.violations(), AllOf(HasSubstr("stale-pointer"), HasSubstr("the Cons at"),
                                          HasSubstr("collection 1 found unreachable")));
}

TEST(Protect, AMissedBarrierStillShows) {
  Runtime runtime{"debug"};
  const Root cell{runtime.mutator, make<Cell>(runtime.mutator, Value{})};
  runtime.minor();
  const List young = runtime.cons(1);
  cell.get().closure()->fields()[0] = young;
  EXPECT_THAT(runtime.violations(), HasSubstr("missed-field-barrier"));
}

TEST(Protect, PinnedClosuresStayAndWhatIsHeldBackIsBounded) {
  for (const auto& [options, most] :
       {std::pair{"protect", 80 * mib}, std::pair{"protect,max-heap=8M", 8 * mib}}) {
    Runtime runtime{options};
    const Pin pinned{runtime.heap, runtime.cons(3)};
    const List before = pinned;
    const Root list{runtime.mutator, range(runtime.mutator, 1, 10'000)};
    runtime.allocate_garbage(200 * mib);
    EXPECT_EQ(read_the_head(before), 3);
    EXPECT_EQ(sum(list), sum_to(10'000));
    EXPECT_LE(runtime.statistics().peak_footprint_bytes, most);
  }
}

TEST(Protect, DebugIsShortForVerifyAndProtect) {
  EXPECT_EQ(Options::parse("Debug"), Options::parse("verify, protect"));
  EXPECT_TRUE(Options::parse("track_allocations").track_allocations);
}

[[gnu::noinline]] List allocate_the_lost(Runtime& runtime) {
  List list = runtime.cons(1);
  asm volatile("" : "+m"(list));
  return list;
}

TEST(ProtectDeathTest, TrackingSaysWhereWhatWasLostWasAllocated) {
  Runtime runtime{"debug,track-allocations"};
  const List unrooted = allocate_the_lost(runtime);
  runtime.make_all_old();
  EXPECT_THAT(show(unrooted), testing::StartsWith("<stale 0x"));
  EXPECT_DEATH(read_the_head(unrooted), "allocated .*" + symbol("allocate_the_lost"));
}

TEST(Protect, ADeadClosureWithABadHeaderIsPassedOver) {
  Runtime runtime{"protect"};
  for (const Word header : {Word{0x122a8}, Word{0x122a9}}) {
    *pointer_to<Word>(runtime.cons(1).address()) = header;
    runtime.minor();
  }
  EXPECT_EQ(runtime.violations(), "");
}

}  // namespace
}  // namespace thunkery::test

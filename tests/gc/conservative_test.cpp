#include <ucontext.h>

#include <array>
#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

/// The words of a registered range are all that is scanned, so what is found is exact.
class AmbiguousRootTest : public LazyHeapTest {
 protected:
  AmbiguousRootTest() : LazyHeapTest{"debug"} {}

  std::uint64_t found_by_a_collection() {
    return growth_of(&Statistics::ambiguous_roots, [&] { minor(); });
  }

  std::array<Word, 2> words{};
  ConservativeRoots range_of_words{heap, std::as_bytes(std::span{words})};
};

TEST_F(AmbiguousRootTest, AWordAnywhereInAClosureOrAtItsEndHoldsItWhileOthersMove) {
  for (const std::size_t length : {3U, 100'000U}) {
    for (const std::size_t offset :
         {std::size_t{0}, std::size_t{1}, (length + 2) * word_size - 1, (length + 2) * word_size}) {
      const Root list{mutator, range(mutator, 1, 3)};
      const Value before = list;
      allocate_garbage(40 * kib);
      const Ref<Array> array = make_array(mutator, length, list);
      words[0] = static_cast<Word>(array.address() + offset);
      minor();
      major();
      EXPECT_NE(list.get(), before);
      EXPECT_EQ(array->at(length - 1), list.get());
    }
  }
}

TEST_F(AmbiguousRootTest, AStaleWordDoesNotBringBackWhatWasFreed) {
  const Root neighbour{mutator, make_pinned<Cell>(mutator, Value{})};
  make_pinned<Cell>(mutator, Value{});
  const Value dead = make_pinned<Cell>(mutator, range(mutator, 1, 3));
  const Value moved = cons(1);
  major();
  words = {dead.bits(), moved.bits()};
  EXPECT_EQ(found_by_a_collection(), 0U);
  words = {neighbour.get().bits(), static_cast<Word>(mutator.registers().sp)};
  EXPECT_EQ(found_by_a_collection(), 1U);
}

TEST(AmbiguousRoot, ADeadClosureThatHasNotBeenFreedComesBackWhole) {
  Runtime runtime;
  Word word = 0;
  const ConservativeRoots range_of_one{runtime.heap, std::as_bytes(std::span{&word, 1})};
  std::optional<Handle<Ref<Cell>>> cell{std::in_place, runtime.heap,
                                        make<Cell>(runtime.mutator, Value{})};
  runtime.make_all_old();
  const List young = range(runtime.mutator, 1, 100);
  const Ref<Cell> dead = cell->get();
  store(runtime.mutator, dead, &Cell::value, young);
  cell.reset();
  runtime.allocate_garbage(10 * mib);
  word = dead.bits();
  runtime.major();
  EXPECT_EQ(sum(dead->value.as<Cons>()), sum_to(100));
  EXPECT_THAT(retaining_path(runtime.heap, dead->value),
              testing::ElementsAre(HasSubstr("conservative"), HasSubstr("Cell")));
}

TEST(AmbiguousRoot, TheTablesOfManyAreGivenBack) {
  Runtime runtime;
  {
    const std::vector<Value> words(100'000, runtime.cons(1));
    const ConservativeRoots roots{runtime.heap, std::as_bytes(std::span{words})};
    runtime.major();
  }
  runtime.major();
  runtime.major();
  EXPECT_EQ(runtime.live_bytes(), 0U);
}

TEST_F(AmbiguousRootTest, AThunkStaysEvenOnceItHasItsValue) {
  const Value thunk = make<From>(mutator, 5);
  words[0] = thunk.bits();
  const Root stream{mutator, force(mutator, thunk)};
  allocate_garbage(40 * kib);
  const Value selector = make_selector(mutator, make<Pair>(mutator, stream, Value{}), 0);
  words[1] = selector.bits();
  const Root precise{mutator, selector};
  major();
  major();
  EXPECT_EQ(peek(thunk), stream.get());
  EXPECT_EQ(peek(selector), stream.get());
  EXPECT_EQ(precise.get(), stream.get());
}

TEST_F(AmbiguousRootTest, ABlackholeKeepsTheFramesOfAnAbandonedStack) {
  const Value thunk = stepping([&](Value /*held*/) {
    push_then([&](Value /*returned*/, Value held) { return give(held); }, cons(7));
    return yield(mutator, Value{});
  });
  words[0] = thunk.bits();
  resume(mutator, stack([&](Value value) { return evaluate(mutator, value); }), thunk);
  major();
  EXPECT_EQ(force(mutator, thunk).as<Cons>()->head, 7);
}

TEST_F(AmbiguousRootTest, ALargeClosureThatIsCutDownIsHeldByWhatIsLeftOfIt) {
  const auto table = [](std::size_t size) {
    return make_table({.name = "Wide", .layout = PointersFirst{0, size}, .changeable = true});
  };
  const Value wide = make_blank(mutator, table(5000), 5000).closure->value();
  change_constructor(mutator, wide, table(0));
  words[0] = wide.bits();
  EXPECT_EQ(found_by_a_collection(), 1U);

  const Value array = make_array(mutator, 9000, Value{});
  shrink(mutator, array, 2);
  words[0] = static_cast<Word>(array.address() + 100 * word_size);
  EXPECT_EQ(found_by_a_collection(), 0U);
}

TEST_F(AmbiguousRootTest, WhatIsSkippedIsNotScanned) {
  words = {cons(1).bits(), cons(2).bits()};
  range_of_words.skip_below(&words[1]);
  EXPECT_EQ(found_by_a_collection(), 1U);
}

/// With no root anywhere, and the second half in registers across a call if they are to be had.
[[gnu::noinline]] std::int64_t sum_without_roots(Mutator& mutator, Int depth,
                                                 const std::function<void()>& innermost) {
  if (depth == 0) return innermost(), 0;
  const List list = range(mutator, 1, 10);
  const std::span<char> bytes = make_raw_array<char>(mutator, 100)->elements().last(10);
  bytes[9] = 1;
  const std::int64_t inner = sum_without_roots(mutator, depth - 1, innermost);
  return inner + sum(list) + bytes[9];
}

TEST(Conservative, LocalVariablesNeedNoRoots) {
  for (const char* options :
       {"conservative,debug", "conservative,verify,stress", "conservative,workers=2"}) {
    Runtime runtime{options};
    EXPECT_EQ(
        sum_without_roots(runtime.mutator, 30, [&] { runtime.make_all_old(), runtime.major(); }),
        30 * 56);
  }
}

TEST(Conservative, ThreadsThatAreParkedOrInForeignCallsAreScanned) {
  Runtime runtime{"conservative,debug"};
  std::atomic<int> ready = 0;
  std::atomic<bool> is_over = false;
  on_threads(runtime.mutator, 3, [&](Mutator& own, int index) {
    const auto wait = [&] {
      ++ready;
      if (index == 1) return await(own, [&] { return is_over.load(); });
      while (index == 2 && !is_over) poll(own);
      if (index != 0) return;
      await(own, [&] { return ready == 3; });
      for (int i = 0; i < 3; ++i) collect(own);
      is_over = true;
    };
    EXPECT_EQ(sum_without_roots(own, 10, wait), 10 * 56);
  });
}

TEST(Conservative, AThreadThatStopsAtAPollIsScannedAsItIsThen) {
  Runtime runtime{"conservative,verify"};
  std::atomic<int> attached = 0;
  std::atomic<bool> is_ready = false;
  std::atomic<bool> is_over = false;
  on_threads(runtime.mutator, 2, [&](Mutator& own, int index) {
    ++attached;
    await(own, [&] { return attached == 2; });
    if (index == 0) {
      await(own, [&] { return is_ready.load(); });
      collect(own);
      is_over = true;
      return;
    }
    // These are made after its last foreign call, so no earlier copy of its stack has them. There
    // are many, since stray words on the collector's own stack may keep a few.
    std::array<volatile Word, 50> locals{};
    const Root weak{own, make_array(own, locals.size())};
    for (std::size_t i = 0; i < locals.size(); ++i) {
      const Value list = make<Cons>(own, 7, List{});
      locals[i] = list.bits();
      const Value pointer = make_weak(own, list);
      store(own, weak, i, pointer);
    }
    is_ready = true;
    while (!is_over) poll(own);
    for (std::size_t i = 0; i < locals.size(); ++i)
      ASSERT_EQ(weak->at(i).as<Ephemeron>()->key(), Value::from_bits(locals[i]));
  });
}

/// The stack is deep, so that a collector is often part of the way through its copy.
[[gnu::noinline]] bool survives_a_foreign_call(Mutator& mutator, Int n) {
  std::array<volatile Word, 40'000> deep{};
  deep.back() = make<Cons>(mutator, n, List{}).bits();
  {
    const ForeignCall call{mutator};
    std::this_thread::sleep_for(std::chrono::microseconds{50 + n % 100});
  }
  return Value{thk_from_bits(deep.back())}.as<Cons>()->head == n;
}

TEST(Conservative, AThreadMayComeBackWhileItsStackIsBeingScanned) {
  // With `stress`, what is freed is poisoned.
  Runtime runtime{"conservative,stress=1000000"};
  std::atomic<bool> is_over = false;
  on_threads(runtime.mutator, 2, [&](Mutator& own, int index) {
    while (index == 0 && !is_over) collect(own, Collection::minor);
    for (Int n = 1; index == 1 && n <= 500; ++n) EXPECT_TRUE(survives_a_foreign_call(own, n));
    is_over = true;
  });
}

// The sanitizers need to be told of every switch of stacks.
#ifndef THUNKERY_TESTS_SANITIZED

struct Fiber {
  explicit Fiber(std::function<void()> its_body) {
    body = std::move(its_body);
    getcontext(&contexts->own);
    contexts->own.uc_stack.ss_sp = stack.data();
    contexts->own.uc_stack.ss_size = stack.size();
    contexts->own.uc_link = &contexts->caller;
    makecontext(
        &contexts->own, [] { body(); }, 0);
  }
  void resume() const { swapcontext(&contexts->caller, &contexts->own); }
  void yield() const { swapcontext(&contexts->own, &contexts->caller); }

  struct Contexts {
    ucontext_t own;
    ucontext_t caller;
  };
  static inline std::function<void()> body;
  std::vector<std::byte> stack = std::vector<std::byte>(256 * kib);
  std::unique_ptr<Contexts> contexts = std::make_unique<Contexts>();
};

TEST(Conservative, ASuspendedStackKeepsWhatOnlyItRefersToWhicheverIsRunning) {
  Runtime runtime{"conservative,debug"};
  std::int64_t total = 0;
  Fiber coroutine{[&] {
    total = sum_without_roots(runtime.mutator, 10, [&] { coroutine.yield(), runtime.major(); });
  }};
  const ConservativeRoots stack{runtime.heap, coroutine.stack};
  const ConservativeRoots registers{runtime.heap,
                                    std::as_bytes(std::span{coroutine.contexts.get(), 1})};
  coroutine.resume();
  runtime.major();
  EXPECT_EQ(sum_without_roots(runtime.mutator, 10, [&] { coroutine.resume(); }), 10 * 56);
  EXPECT_EQ(total, 10 * 56);
}

TEST(Conservative, CollectingOnAStackThatIsNotRegisteredIsRefused) {
  Runtime runtime{"conservative"};
  const Fiber coroutine{[&] {
    EXPECT_THAT([&] { runtime.minor(); }, throws<std::logic_error>("ConservativeRoots"));
  }};
  coroutine.resume();
  EXPECT_EQ(runtime.statistics().collections(), 0U);
}

#endif

}  // namespace
}  // namespace thunkery::test

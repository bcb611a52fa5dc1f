#include <pthread.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <stdexcept>

#include "gc/mutator/mutator_core.hpp"
#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

class MutatorsTest : public LazyTest {};
THUNKERY_PLAIN_AND_STRESSED(MutatorsTest);

TEST_P(MutatorsTest, AThreadThatIsOutsideMayHaveASecond) {
  const ForeignCall outside{mutator};
  Mutator second{heap};
  const std::uint64_t before = statistics().major_collections;
  collect(second);
  EXPECT_GT(statistics().major_collections, before);
}

TEST_P(MutatorsTest, OneThatSpinsOnPollOrLoopsOnTheTrampolineLetsAnotherCollect) {
  for (const bool polls : {true, false}) {
    std::atomic<bool> started = false;
    std::atomic<bool> collected = false;
    const std::jthread collector{[&] {
      while (!started) std::this_thread::yield();
      Mutator other{heap};
      collect(other);
      collected = true;
    }};
    static std::atomic<bool>* over = nullptr;
    over = &collected;
    static Code* const spin = [](Mutator& self, Value list) {
      return *over ? return_value(self, list) : Step{spin, list};
    };
    List list = cons(3);
    started = true;
    while (polls && !collected) poll(keeping(mutator, list));
    EXPECT_EQ(run(mutator, [&] { return Step{spin, list}; }).as<Cons>()->head, 3);
    await(mutator, [&] { return heap.core().world.size() == 1; });
  }
}

TEST_P(MutatorsTest, CompareAndSwapLosesNoUpdate) {
  const Handle cell{heap, make<Cell>(mutator, List{})};
  const Handle array{heap, make_array(mutator, 1, cons(0))};
  make_all_old();
  on_threads(mutator, 4, [&](Mutator& own, int /*index*/) {
    for (int i = 0; i < 100; ++i) {
      Value rest = load(cell->value);
      for (Value link; link = make<Cons>(keeping(own, rest), 1, rest.as<Cons>()),
                       !compare_and_swap(own, cell.get(), &Cell::value, rest, link);) {
      }
      Value count = load(array->at(0));
      for (Value next; next = make<Cons>(keeping(own, count), count.as<Cons>()->head + 1, List{}),
                       !compare_and_swap(own, array, 0, count, next);) {
      }
    }
  });
  EXPECT_EQ(sum(cell->value.as<Cons>()), 400);
  EXPECT_EQ(array->at(0).as<Cons>()->head, 400);
}

TEST_P(MutatorsTest, CompareAndSwapIgnoresTagsAndSeesThroughEvaluatedThunks) {
  const Root list{mutator, cons(1)};
  const Root thunk{mutator, delay(list)};
  const Root cell{mutator, make<Cell>(mutator, thunk)};
  Value expected = list;
  EXPECT_FALSE(compare_and_swap(mutator, cell.get(), &Cell::value, expected, integer(1)));
  EXPECT_EQ(expected, thunk.get());
  force(mutator, thunk);
  expected = Value::pointer(list.get().closure(), Tag::unknown);
  EXPECT_TRUE(compare_and_swap(mutator, cell.get(), &Cell::value, expected, integer(1)));
  EXPECT_THROW(compare_and_swap(mutator, make_static<Cell>(Value{}), &Cell::value, expected, {}),
               std::logic_error);
}

struct Counted : Thunk {
  std::atomic<int>* runs;
  Value inner;
  Step compute(Mutator& mutator) const {
    ++*runs;
    return evaluate(mutator, make<Successor>(mutator, inner));
  }
  static Code entry;
};
THUNKERY_THUNK(Counted)

TEST_P(MutatorsTest, AThunkThatManyForceIsEvaluatedOnce) {
  constexpr std::size_t length = 200;
  std::atomic<int> runs = 0;
  const Handle chain{heap, make_array(mutator, length + 1)};
  for (std::size_t i = 1; i <= length; ++i) {
    const Value next = make<Counted>(mutator, &runs, chain->at(i - 1));
    store(mutator, chain, i, next);
  }
  const Handle caf{heap, make_static<Counted>(&runs, integer(8))};
  std::barrier<> start{4};
  on_threads(mutator, 4, [&](Mutator& own, int index) {
    foreign_call(own, [&] { start.arrive_and_wait(); });
    EXPECT_EQ(force(own, caf), integer(9));
    for (std::size_t i = 0; i <= length; i += 1 + 7 * static_cast<std::size_t>(index)) {
      EXPECT_EQ(force(own, chain->at(i)), integer(static_cast<Int>(i)));
    }
  });
  EXPECT_EQ(runs, length + 1);
}

/// Waits until `arrived` threads are in such a thunk, and then evaluates what `cell` holds.
struct Rendezvous : Thunk {
  std::barrier<>* arrived;
  Ref<Cell> cell;
  Step compute(Mutator& mutator) {
    foreign_call(keeping(mutator, cell), [&] { arrived->arrive_and_wait(); });
    return evaluate(mutator, make<Successor>(mutator, cell->value));
  }
  static Code entry;
};
THUNKERY_THUNK(Rendezvous)

TEST_P(MutatorsTest, ThreadsThatWaitForEachOthersThunksAllGetALoopError) {
  std::barrier<> arrived{3};
  std::array<Handle<Ref<Cell>>, 3> cells;
  for (auto& cell : cells) cell = Handle{heap, make<Cell>(mutator, Value{})};
  for (std::size_t i = 0; i < 3; ++i) {
    const Value thunk = make<Rendezvous>(mutator, &arrived, cells[(i + 1) % 3].get());
    store(mutator, cells[i].get(), &Cell::value, thunk);
  }
  on_threads(mutator, 3, [&](Mutator& own, int index) {
    EXPECT_THROW(force(own, cells[static_cast<std::size_t>(index)]->value), LoopError);
  });
}

TEST_P(MutatorsTest, AWaiterTakesOverAThunkWhoseThreadWasInterrupted) {
  std::barrier<> arrived{2};
  const Root cell{mutator, make<Cell>(mutator, integer(1))};
  const Value meeting = make<Rendezvous>(mutator, &arrived, cell.get());
  struct Timeout {};
  thread_local Mutator* own_mutator = nullptr;
  const Handle thunk{heap, successors(1, stepping(
                                             [](Value held) {
                                               own_mutator->interrupt();
                                               poll(keeping(*own_mutator, held));
                                               return evaluate(*own_mutator, held);
                                             },
                                             meeting))};
  std::atomic<bool> is_frozen = false;
  on_threads(mutator, 3, [&](Mutator& own, int index) {
    if (index == 0) {
      own_mutator = &own;
      own.set_interrupt_handler([](Mutator& /*mutator*/) { throw Timeout{}; });
      EXPECT_THROW(force(own, thunk), Timeout);
      is_frozen = true;
      foreign_call(own, [&] { arrived.arrive_and_wait(); });
      return;
    }
    await(own, [&] { return is_frozen.load(); });
    EXPECT_EQ(force(own, thunk), integer(3));
  });
}

struct Echo : Frame {
  Int count;
  static Code entry;
};
THUNKERY_ENTRY(Echo, mutator, ignored) {
  const auto [count] = pop<Echo>(mutator);
  push<Echo>(mutator, count + 1);
  return suspend(mutator, make<Cons>(mutator, count, List{}));
}

struct StartEcho : Function<1> {
  static Step call(Mutator& mutator, Value /*ignored*/) {
    push<Echo>(mutator, 1);
    return return_value(mutator, Value{});
  }
  static Code entry;
};
THUNKERY_FUNCTION(StartEcho)

TEST_P(MutatorsTest, AStackMovesBetweenThreadsAndRunsOnOneAtATime) {
  const Handle generator{heap, make_stack(mutator, make<StartEcho>(mutator))};
  std::atomic<std::int64_t> total = 0;
  on_threads(mutator, 3, [&](Mutator& own, int /*index*/) {
    for (int resumed = 0; resumed < 50;) {
      try {
        total += resume(own, generator, Value{}).as<Cons>()->head;
        ++resumed;
      } catch (const std::logic_error& error) {
        EXPECT_THAT(error.what(), HasSubstr("it is running"));
        poll(own);
      }
    }
  });
  EXPECT_EQ(total, sum_to(150));
}

TEST(Mutators, StoresToNeighbouringSlotsAreAllRemembered) {
  constexpr std::size_t length = 100'000;
  Runtime runtime;
  const Handle array{runtime.heap, make_array(runtime.mutator, length)};
  runtime.make_all_old();
  const Handle young{runtime.heap, runtime.cons(1)};
  std::barrier start{2};
  on_threads(runtime.mutator, 2, [&](Mutator& own, int index) {
    foreign_call(own, [&] { start.arrive_and_wait(); });
    for (auto i = static_cast<std::size_t>(index); i < length; i += 2) store(own, array, i, young);
  });
  EXPECT_EQ(runtime.growth_of(&Statistics::remembered_slots_scanned, [&] { runtime.minor(); }),
            length + 1);
}

TEST(Mutators, AttachAndDetachWhileOthersAllocate) {
  Runtime runtime{"verify,nursery=256K"};
  const Root list{runtime.mutator, range(runtime.mutator, 1, 100)};
  on_threads(runtime.mutator, 4, [&](Mutator& first, int /*index*/) {
    const ForeignCall outside{first};
    for (int i = 0; i < 30; ++i) {
      Mutator own{runtime.heap};
      EXPECT_EQ(sum(range(own, 1, 2000)), sum_to(2000));
    }
  });
  EXPECT_EQ(sum(list), 5050);
  EXPECT_GE(runtime.statistics().allocated_bytes, cons_bytes * 4 * 30 * 2000);
  runtime.major();
  EXPECT_EQ(runtime.live_bytes(), 100 * cons_bytes);
  EXPECT_FALSE(runtime.mutator.registers().claims_need_care);
}

TEST(Mutators, EachGetsExhaustionAsAnErrorThatItCanCatch) {
  Runtime runtime{"verify,max-heap=8M"};
  on_threads(runtime.mutator, 3, [](Mutator& own, int /*index*/) {
    EXPECT_THROW(range(own, 1, max_integer), HeapExhausted);
  });
  EXPECT_EQ(sum(range(runtime.mutator, 1, 100'000)), sum_to(100'000));
}

// A thread that waits for a thunk looks at the mutator that last ran it, under the heap's mutex.
TEST(Mutators, OneThatHasBegunToDetachIsNotFound) {
  Heap heap{options_from("")};
  bool is_found = true;
  {
    Mutator mutator{heap};
    // The handler is destroyed after the mutator's last use of that mutex.
    const auto look = [&, id = mutator.core().id()](void* /*null*/) {
      const std::scoped_lock lock{heap.core().mutex};
      is_found = heap.core().world.find(id) != nullptr;
    };
    mutator.set_interrupt_handler(
        [held = std::shared_ptr<void>{nullptr, look}](Mutator& /*own*/) {});
  }
  EXPECT_FALSE(is_found);
}

TEST(Mutators, AttachingToAFullHeapCollects) {
  Runtime runtime{"verify,max-heap=4M"};
  Handle<List> all{runtime.heap};
  List list;
  fill_heap(runtime.mutator, list);
  all = list;
  const ForeignCall outside{runtime.mutator};
  // Each leaves at once, so that one thread can have them all.
  const auto attach = [&](int count, const auto& again) -> void {
    if (count == 0) return;
    Mutator another{runtime.heap};
    const ForeignCall its_call{another};
    again(count - 1, again);
  };
  EXPECT_THROW(attach(40, attach), HeapExhausted);
  all = Handle<List>{};
  EXPECT_NO_THROW(attach(40, attach));
}

TEST(Mutators, AThreadThatFailsToStopIsNamed) {
  Runtime runtime{"stop-warning=1"};
  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe(pipe_ends.data()), 0);
  const int real_stderr = dup(STDERR_FILENO);
  dup2(pipe_ends[1], STDERR_FILENO);

  std::string said(1000, '\0');
  pid_t straggler = 0;
  std::atomic<bool> is_stuck = false;
  on_threads(runtime.mutator, 2, [&](Mutator& own, int index) {
    if (index == 0) {
      await(own, [&] { return is_stuck.load(); });
      return collect(own);
    }
    await(own, [&] { return runtime.heap.core().world.size() == 3; });
    pthread_setname_np(pthread_self(), "the straggler");
    straggler = gettid();
    is_stuck = true;
    while (said.find("the straggler") == std::string::npos) {
      ASSERT_GT(read(pipe_ends[0], said.data(), said.size()), 0);
    }
  });
  dup2(real_stderr, STDERR_FILENO);
  for (const int end : {pipe_ends[0], pipe_ends[1], real_stderr}) close(end);
  EXPECT_THAT(said, AllOf(HasSubstr("thread " + std::to_string(straggler) + " (\"the straggler\")"),
                          HasSubstr("ForeignCall")));
}

TEST(Mutators, ACancellationWaitsWhileItsThreadStopsOthersOrIsStopped) {
  Runtime runtime;
  std::atomic<int> inside = 0;
  std::atomic<int> turn = 0;
  on_threads(runtime.mutator, 3, [&](Mutator& own, int index) {
    ++inside;
    while (inside < 3) poll(own);
    if (index == 0) pthread_cancel(pthread_self());
    // The first two collect in turn, and the third makes each wait long enough to sleep.
    for (int now = turn; now < 2; now = turn) {
      if (now == index) {
        collect(own);
        ++turn;
      }
      if (index == 2) std::this_thread::sleep_for(std::chrono::milliseconds{10});
      poll(own);
    }
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    EXPECT_EQ(state, PTHREAD_CANCEL_ENABLE);
  });
  runtime.major();
}

}  // namespace
}  // namespace thunkery::test

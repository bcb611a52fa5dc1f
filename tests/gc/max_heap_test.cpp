#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

TEST(MaxHeap, ReachingItIsCaughtWithNothingLostAndTheHeapUsable) {
  for (const std::size_t limit : {4 * mib, 16 * mib}) {
    Runtime runtime{"verify,max-heap=" + std::to_string(limit)};
    for (int round = 0; round < 3; ++round) {
      List list;
      const Int length = fill_heap(runtime.mutator, list);
      EXPECT_EQ(sum(list), sum_to(length));
      EXPECT_GE(length, cells_in(limit * 4 / 10));
      EXPECT_EQ(runtime.violations(), "");
    }
    runtime.allocate_garbage(4 * limit);
    EXPECT_LE(runtime.statistics().peak_footprint_bytes, limit);
  }
}

TEST(MaxHeap, MostOfItCanHoldLiveDataAndItIsReachedPromptly) {
  for (const std::size_t limit : {16 * mib, 21 * mib, 64 * mib}) {
    Runtime runtime{"max-heap=" + std::to_string(limit)};
    List list;
    EXPECT_GE(fill_heap(runtime.mutator, list), cells_in(limit / 100 * 85));
    EXPECT_LE(runtime.statistics().major_collections, 12U);
    EXPECT_LE(runtime.statistics().peak_footprint_bytes, limit);
  }
}

TEST(MaxHeap, LiveDataThatKeepsChangingCanFillMostOfIt) {
  for (const std::size_t bytes : {16U, 100U, 1000U}) {
    SCOPED_TRACE(bytes);
    Runtime runtime{"max-heap=32M"};
    // The word that aligns each buffer is part of the 85%.
    const std::size_t each = bytes + 3 * word_size;
    runtime.replace_at_random(bytes, 32 * mib / 100 * 85 / (each + 8 - word_size) * each, 8 * mib);
    EXPECT_LE(runtime.statistics().major_collections, 80U);
    EXPECT_EQ(runtime.violations(), "");
  }
}

TEST(MaxHeap, TheHandlerCanAllocateBeforeItDropsAnything) {
  for (const Placement placement : {Placement::movable, Placement::pinned}) {
    Runtime runtime{"verify,max-heap=4M"};
    for (int round = 0; round < 3; ++round) {
      List list;
      const Int length = fill_heap(runtime.mutator, list);
      Root all{runtime.mutator, list};
      Root<> messages{runtime.mutator};
      for (int i = 0; i < 60; ++i) {
        messages = make_array(runtime.mutator, 1000 / word_size, messages, placement);
      }
      // Going on regardless is refused, and earns no more.
      list = all;
      EXPECT_LT(fill_heap(runtime.mutator, list), cells_in(256 * kib));
      all = list;
      EXPECT_LT(fill_heap(runtime.mutator, list), cells_in(kib));
      EXPECT_GE(sum(list), sum_to(length));
    }
  }
}

TEST(MaxHeap, IdentitiesAndResourcesCountTowardsIt) {
  const auto fills = [](std::size_t bytes_each, auto make_one) {
    Runtime runtime{"verify,max-heap=16M"};
    Root<> chain{runtime.mutator};
    std::size_t count = 0;
    EXPECT_THROW(for (;; ++count) chain = make_one(runtime.mutator, chain), HeapExhausted);
    EXPECT_LE(count * bytes_each, 16 * mib);
    EXPECT_GE(count * bytes_each, 8 * mib);
    EXPECT_LE(runtime.statistics().peak_footprint_bytes, 16 * mib);
    chain = Value{};
    collect(interruptible(runtime.mutator));
    EXPECT_NO_THROW(range(runtime.mutator, 1, cells_in(12 * mib)));
  };
  fills(2 * word_size + 4 * sizeof(void*) + 8, [](Mutator& mutator, Value rest) {
    const Value cell = make<Cell>(mutator, rest);
    identity(mutator, cell);
    return cell;
  });
  fills(5 * word_size + 6 * sizeof(void*) + 8, [](Mutator& mutator, Value rest) {
    const Root pair{mutator, make_array(mutator, 2, rest)};
    const Value resource = make_resource(mutator, nullptr, 0, [](void* /*data*/) noexcept {});
    store(mutator, pair, 1, resource);
    return Value{pair.get()};
  });
}

TEST(MaxHeap, TheHandlerHasRoomAgainWhicheverThreadRefilledTheHeap) {
  Runtime runtime{"max-heap=8M"};
  for (int round = 0; round < 2; ++round) {
    Handle<List> full{runtime.heap};
    on_threads(runtime.mutator, 1,
               [&](Mutator& other, int /*index*/) { full = range(other, 1, cells_in(6 * mib)); });
    List list;
    fill_heap(runtime.mutator, list);
    EXPECT_NO_THROW(range(runtime.mutator, 1, cells_in(round == 0 ? kib : 60 * kib), list));
    full = List{};
    runtime.major();
  }
}

TEST(MaxHeap, DeadResourcesDoNotExhaustIt) {
  std::size_t released = 0;
  Runtime runtime{"max-heap=16M"};
  const Root live{runtime.mutator, range(runtime.mutator, 1, cells_in(16 * mib / 100 * 85))};
  for (int i = 0; i < 100'000; ++i) {
    make_resource(runtime.mutator, &released, 0,
                  [](void* count) noexcept { ++*static_cast<std::size_t*>(count); });
  }
  EXPECT_GT(released, 50'000U);
}

TEST(MaxHeap, AFewScatteredIdentitiesDoNotHoldTheMemoryOfAll) {
  Runtime runtime{"verify"};
  const Root all{runtime.mutator, make_array(runtime.mutator, 100'000)};
  std::vector<std::uint64_t> numbers;
  for (std::size_t i = 0; i < all->size(); ++i) {
    const List cell = runtime.cons(0);
    store(runtime.mutator, all, i, cell);
    numbers.push_back(identity(runtime.mutator, cell));
  }
  for (std::size_t i = 0; i < all->size(); i += 500) fill(runtime.mutator, all, i + 1, 499, {});
  runtime.major();
  EXPECT_LT(runtime.live_bytes(), all->size() * word_size + 128 * kib);
  for (std::size_t i = 0; i < all->size(); i += 500)
    ASSERT_EQ(identity(runtime.mutator, all->at(i)), numbers[i]);
}

TEST(MaxHeap, TheIdentitiesOfGarbageDoNotExhaustIt) {
  Runtime runtime{"max-heap=8M"};
  for (Int i = 0; i < 1'000'000; ++i) identity(runtime.mutator, runtime.cons(i));
  EXPECT_LE(runtime.statistics().peak_footprint_bytes, 8 * mib);
}

TEST(MaxHeap, AnImpossibleRequestIsRefusedWithoutCollecting) {
  Runtime runtime{"verify,max-heap=8M"};
  EXPECT_THROW(make_raw_array<char>(runtime.mutator, 9 * mib), HeapExhausted);
  EXPECT_EQ(runtime.statistics().collections(), 0U);
}

TEST(MaxHeap, ThinlySpreadSurvivorsAreCompactedRatherThanReported) {
  Runtime runtime{"verify,max-heap=16M"};
  List list;
  fill_heap(runtime.mutator, list);
  const Root kept{runtime.mutator, list};
  for (; list && list->tail; list = list->tail) {
    store(runtime.mutator, list, &Cons::tail, list->tail->tail);
  }
  const std::int64_t total = sum(kept);
  const Root more{runtime.mutator, range(runtime.mutator, 1, cells_in(4 * mib))};
  EXPECT_EQ(sum(kept), total);
}

TEST(MaxHeap, DenseBlocksMoveAsideForALargeArray) {
  Runtime runtime{"verify,max-heap=32M"};
  const Root parts{runtime.mutator, runtime.array_of_lists(192, 128 * kib)};
  for (std::size_t i = 0; i < parts->size(); i += 8) fill(runtime.mutator, parts, i, 7, Value{});
  EXPECT_EQ(make_raw_array<char>(runtime.mutator, 20 * mib)->size(), 20 * mib);
}

TEST(MaxHeap, EveryKindOfAllocationReportsIt) {
  const auto exhausts = [](auto allocate_one) {
    Runtime runtime{"verify,max-heap=8M"};
    Root<> chain{runtime.mutator};
    EXPECT_THROW(while (true) chain = allocate_one(runtime.mutator, chain), HeapExhausted);
    chain = Value{};
    EXPECT_EQ(sum(range(runtime.mutator, 1, 100'000)), sum_to(100'000));
  };
  exhausts([](Mutator& mutator, Value rest) { return make_pinned<Cell>(mutator, rest); });
  exhausts([](Mutator& mutator, Value rest) { return make_array(mutator, 1000, rest); });
  exhausts([](Mutator& mutator, Value rest) { return make_array(mutator, 100'000, rest); });
}

TEST(MaxHeap, HandlesCountTowardsIt) {
  Runtime runtime{"max-heap=4M"};
  std::vector<Handle<>> handles;
  EXPECT_THROW(while (true) handles.emplace_back(runtime.heap), HeapExhausted);
  EXPECT_EQ(runtime.violations(), "");
}

TEST(MaxHeap, ChurnOfAnySizeGoesOnAtTwoThirdsFullWithoutThrashing) {
  for (const std::size_t bytes : {40U, 100U, 1000U, 4000U, 120'000U, 1'100'000U}) {
    for (const Placement placement : {Placement::movable, Placement::pinned}) {
      SCOPED_TRACE(std::to_string(bytes) + (placement == Placement::pinned ? " pinned" : ""));
      Runtime runtime{"max-heap=32M"};
      runtime.replace_at_random(bytes, 20 * mib, 40 * mib, placement);
      EXPECT_LE(runtime.statistics().major_collections, 50U);
      EXPECT_LE(runtime.statistics().peak_footprint_bytes, 32 * mib);
      EXPECT_EQ(runtime.violations(), "");
    }
  }
}

TEST(MaxHeap, ScatteredLargeClosuresDoNotStopALargerOne) {
  Runtime runtime{"verify,max-heap=32M"};
  const Root all{runtime.mutator, make_array(runtime.mutator, 400)};
  for (std::size_t i = 0; i < all->size(); ++i) {
    const Value buffer = make_raw_array<char>(runtime.mutator, 60'000);
    store(runtime.mutator, all, i, buffer);
  }
  for (std::size_t i = 0; i < all->size(); i += 20) fill(runtime.mutator, all, i, 19, Value{});
  EXPECT_EQ(make_raw_array<char>(runtime.mutator, 20 * mib)->size(), 20 * mib);
  EXPECT_LE(runtime.statistics().peak_footprint_bytes, 32 * mib);
}

TEST(MaxHeap, RootsCanBeMadeInAFullHeap) {
  Runtime runtime{"max-heap=8M"};
  List list;
  const Int length = fill_heap(runtime.mutator, list);
  const Handle handle{runtime.heap, list};
  runtime.major();
  EXPECT_EQ(sum(handle), sum_to(length));
}

}  // namespace
}  // namespace thunkery::test

#include <stdexcept>
#include <thread>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

std::atomic<int> cafs_computed = 0;

struct Numbers : Thunk {
  Int count;
  Value compute(Mutator& mutator) const {
    ++cafs_computed;
    return range(mutator, 1, count);
  }
  static Code entry;
};
THUNKERY_THUNK(Numbers)

const Value numbers_caf = make_static<Numbers>(100);

/// Each of these uses `numbers_caf`, the last two through the first.
struct Total : Thunk {
  static Value compute(Mutator& mutator) {
    collect(mutator);
    return integer(static_cast<Int>(sum(force(mutator, numbers_caf).as<Cons>())));
  }
  static Code entry;
};
THUNKERY_THUNK(Total)
const Srt total_srt{Total::entry, {&numbers_caf}};

struct GetTotal : Function<1> {
  static Value call(Mutator& mutator, Value /*unit*/) { return make<Total>(mutator); }
  static Code entry;
};
THUNKERY_FUNCTION(GetTotal)

struct ThenTotal : Frame {
  static Code entry;
};
THUNKERY_ENTRY(ThenTotal, mutator, value) {
  pop<ThenTotal>(mutator);
  collect(mutator);
  return call(mutator, make<GetTotal>(mutator), Value{});
}
const Srt get_total_srt{GetTotal::entry, {}, {Total::entry, ThenTotal::entry}};
const Srt then_total_srt{ThenTotal::entry, {}, {GetTotal::entry}};

const Value total_caf = make_static<Total>();
const Value get_total = make_static<GetTotal>();
const Value static_holder = make_static<Pair>(Value{}, make_static<Pair>(numbers_caf, Value{}));
const Value naturals_caf = make_static<From>(0);

const Value exported_caf = make_static<Numbers>(10);
void* const exported_token = StablePointer{exported_caf}.token();

class CafTest : public LazyTest {
 public:
  CafTest() { cafs_computed = 0; }

  /// Whether `numbers_caf` keeps its value over major collections while `root` is alive.
  bool is_kept_by(Value root) {
    const Root kept{mutator, root};
    const Root weak{mutator, make_weak(mutator, force(mutator, numbers_caf))};
    major();
    major();
    return weak->key().has_value();
  }
};
THUNKERY_PLAIN_AND_STRESSED(CafTest);

TEST_P(CafTest, IsComputedOnceWhileItIsReachable) {
  const Root kept{mutator, numbers_caf};
  for (int round = 0; round < 4; ++round) {
    EXPECT_EQ(sum(force(mutator, numbers_caf).as<Cons>()), 5050);
    round % 2 == 0 ? minor() : major();
  }
  EXPECT_EQ(cafs_computed, 1);
}

TEST_P(CafTest, AnUnreachableOneIsFreedAndComputedAgain) {
  EXPECT_FALSE(is_kept_by(Value{}));
  EXPECT_GE(statistics().cafs_reset, 1U);
  EXPECT_EQ(sum(force(mutator, numbers_caf).as<Cons>()), 5050);
  EXPECT_EQ(cafs_computed, 2);
}

TEST_P(CafTest, IsKeptByAWordThatIsScannedConservatively) {
  for (const Value holder : {numbers_caf, static_holder}) {
    std::array words{holder.bits()};
    const ConservativeRoots scanned{heap, std::as_bytes(std::span{words})};
    force(mutator, numbers_caf);
    const int before = cafs_computed;
    major();
    force(mutator, numbers_caf);
    EXPECT_EQ(cafs_computed, before);
  }
}

TEST_P(CafTest, IsKeptThroughClosuresStaticsAndSrts) {
  EXPECT_TRUE(is_kept_by(make<Cell>(mutator, numbers_caf)));
  EXPECT_TRUE(is_kept_by(make_array(mutator, 10'000, numbers_caf)));
  EXPECT_TRUE(is_kept_by(static_holder));
  EXPECT_TRUE(is_kept_by(make<Total>(mutator)));
  EXPECT_TRUE(is_kept_by(make<GetTotal>(mutator)));
  EXPECT_TRUE(is_kept_by(get_total));
  EXPECT_TRUE(is_kept_by(total_caf));
  EXPECT_TRUE(is_kept_by(make_ephemeron(mutator, Value{}, numbers_caf)));
  EXPECT_TRUE(is_kept_by(make_stack(mutator, get_total)));
  const Root forwarding{mutator, stepping([&](Value /*held*/) { return give(static_holder); })};
  const Root cell{mutator, make<Cell>(mutator, forwarding)};
  force(mutator, forwarding);
  EXPECT_TRUE(is_kept_by(cell));
  EXPECT_EQ(cafs_computed, 1);
}

TEST_P(CafTest, IsKeptByAFrameAndByRunningCode) {
  const Value result = run(mutator, [&] {
    push<ThenTotal>(mutator);
    EXPECT_TRUE(is_kept_by(Value{}));
    return give(Value{});
  });
  EXPECT_EQ(result, integer(5050));
  EXPECT_EQ(cafs_computed, 1);
}

/// A function with as many free variables as its closure's length says. It is never called.
struct Capturing : Function<1> {
  static constexpr Layout layout = Layout::values;
  static Code entry;
};
THUNKERY_ENTRY(Capturing, mutator, self) { return return_value(mutator, self); }
const Srt capturing_srt{Capturing::entry, {&numbers_caf}};

TEST_P(CafTest, IsKeptByTheCodeOfALargeClosure) {
  std::vector<Value> captured(detail::max_small_size / word_size);
  EXPECT_TRUE(is_kept_by(make_closure(mutator, info_of<Capturing>(), captured)));
}

Step evaluate_numbers(Mutator& mutator, Value /*ignored*/) {
  return evaluate(mutator, numbers_caf);
}
const Srt evaluate_numbers_srt{evaluate_numbers, {&numbers_caf}};

TEST_P(CafTest, IsKeptByTheStepThatAnInterruptedThunkWillResumeWith) {
  mutator.set_interrupt_handler([](Mutator& /*mutator*/) { throw std::range_error{"stop"}; });
  const Root thunk{mutator, stepping([&](Value held) {
                     mutator.interrupt();
                     poll(mutator);
                     return Step{evaluate_numbers, held};
                   })};
  EXPECT_THROW(force(mutator, thunk), std::range_error);
  EXPECT_TRUE(is_kept_by(thunk));
  EXPECT_EQ(sum(force(mutator, thunk).as<Cons>()), 5050);
  EXPECT_EQ(cafs_computed, 1);
}

TEST_P(CafTest, OnceEvaluatedItNoLongerKeepsWhatItsCodeUsed) {
  const Root kept{mutator, total_caf};
  EXPECT_EQ(force_integer(total_caf), 5050);
  EXPECT_FALSE(is_kept_by(total_caf));
}

struct Forgetful : Thunk {
  CafTest* test;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

Step Forgetful::compute(Mutator& /*mutator*/) const {
  test->push_then([test = test](Value /*returned*/, Value /*held*/) {
    return test->give(integer(test->is_kept_by(Value{}) ? 1 : 0));
  });
  return test->give(Value{});
}
THUNKERY_THUNK(Forgetful)
const Srt forgetful_srt{Forgetful::entry, {&numbers_caf}};

TEST_P(CafTest, AThunkUnderEvaluationNoLongerKeepsWhatItsFirstStepUsed) {
  const Root thunk{mutator, make<Forgetful>(mutator, this)};
  EXPECT_TRUE(is_kept_by(thunk));
  EXPECT_EQ(force_integer(thunk), 0);
}

TEST_P(CafTest, AStablePointerMadeBeforeMainKeepsIt) {
  const Value caf = StablePointer::from_token(exported_token).get();
  EXPECT_EQ(sum(force(mutator, caf).as<Cons>()), 55);
  major();
  EXPECT_EQ(sum(force(mutator, caf).as<Cons>()), 55);
  EXPECT_EQ(cafs_computed, 1);
}

TEST_P(CafTest, AnSrtCountsOnlyWhileItExists) {
  {
    const Srt temporary{From::entry, {&numbers_caf}};
    EXPECT_TRUE(is_kept_by(make<From>(mutator, 0)));
  }
  EXPECT_FALSE(is_kept_by(make<From>(mutator, 0)));
  EXPECT_THROW(Srt(From::entry, {nullptr}), std::invalid_argument);
  EXPECT_THROW(Srt(nullptr, {&numbers_caf}), std::invalid_argument);
}

TEST_P(CafTest, OnlyAThunkThatHasNotStartedCanBeMadeOne) {
  const Value thunk = make<From>(mutator, 0);
  const Value caf = make_static_copy(*thunk.closure());
  EXPECT_EQ(force(mutator, caf).as<Stream>()->head, 0);
  const Value weak = make_weak(mutator, Value{});
  EXPECT_THAT([&] { make_static_copy(*weak.closure()); },
              throws<std::invalid_argument>("Ephemeron cannot be static"));
}

TEST(Caf, EachHeapHasItsOwnValue) {
  cafs_computed = 0;
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([] {
      Runtime runtime;
      const Root kept{runtime.mutator, static_holder};
      for (int round = 0; round < 5; ++round) {
        EXPECT_EQ(sum(force(runtime.mutator, numbers_caf).as<Cons>()), 5050);
        runtime.major();
      }
    });
  }
  threads.clear();
  EXPECT_EQ(cafs_computed, 3);
}

TEST(Caf, AStreamAtItsHeadIsConsumedInConstantMemory) {
  Runtime runtime{""};
  Value stream = naturals_caf;
  for (Int i = 0; i < 10'000'000; ++i) stream = force(runtime.mutator, stream).as<Stream>()->tail;
  EXPECT_EQ(force(runtime.mutator, stream).as<Stream>()->head, 10'000'000);
  EXPECT_LT(runtime.statistics().peak_footprint_bytes, 33 * mib);
  EXPECT_LT(runtime.statistics().peak_live_bytes, 100 * kib);
}

}  // namespace
}  // namespace thunkery::test

#include <functional>
#include <thread>

#include "tests/support/corruption.hpp"

namespace thunkery::test {
namespace {

/// For faults that are reported as they happen.
class MisuseTest : public CorruptionTest {
 protected:
  MisuseTest() {
    set_violation_handler(heap, [this](std::span<const Violation> found) {
      reports.insert(reports.end(), found.begin(), found.end());
      if (!is_warning(found[0].invariant)) throw Violation{found[0]};
    });
  }
  std::vector<Violation> reports;
};

TEST_F(MisuseTest, UseInForeignCall) {
  const Root thunk{mutator, delay(Value{})};
  const std::vector<std::function<void()>> uses{[&] { cons(1); },
                                                [&] { const Root<> root{mutator}; },
                                                [&] { push<Padding>(mutator); },
                                                [&] { force(mutator, thunk); },
                                                [&] { poll(mutator); },
                                                [&] { minor(); }};
  for (const auto& use : uses) {
    EXPECT_THROW(foreign_call(mutator, use), Violation);
    ASSERT_FALSE(reports.empty());
    EXPECT_EQ(std::exchange(reports, {})[0].invariant, Invariant::use_in_foreign_call);
  }
  foreign_call(mutator, [&] {
    const Callback callback{mutator};
    force(mutator, thunk);
  });
  EXPECT_TRUE(reports.empty());
}

TEST(MisuseDeathTest, WithoutVerifyAUseInAForeignCallIsFatalIfASlowPathSeesIt) {
  Runtime runtime{""};
  EXPECT_DEATH(foreign_call(runtime.mutator, [&] { runtime.minor(); }),
               "a collection was made with a mutator that is in a foreign call");
}

TEST_F(MisuseTest, FreedStablePointer) {
  const StablePointer pointer{heap, cons(1)};
  pointer.free();
  EXPECT_THROW(static_cast<void>(pointer.get()), Violation);
  EXPECT_THROW(pointer.free(), Violation);
  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(reports[1].invariant, Invariant::freed_stable_pointer);
  EXPECT_EQ(reports[1].slot, address_of(pointer.token()));
}

TEST_F(MisuseTest, FreedHandle) {
  const Value* slot = nullptr;
  {
    const Handle<> handle{heap};
    // NOLINTNEXTLINE(bugprone-sizeof-expression,bugprone-undefined-memory-manipulation)
    std::memcpy(&slot, &handle, sizeof slot);
  }
  EXPECT_EQ(expect_report(Invariant::freed_handle, slot, cons(1).bits()).slot, address_of(slot));
  expect_report(Invariant::freed_handle, slot, integer(5).bits());
}

const Value forgotten = make_static<From>(0);

struct Careless : Thunk {
  bool by_tail_call;
  Step compute(Mutator& mutator) const {
    return evaluate(mutator, by_tail_call ? forgotten : force(mutator, forgotten));
  }
  static Code entry;
};
THUNKERY_THUNK(Careless)

TEST_F(MisuseTest, CafMissingFromSrt) {
  const Root careless{mutator, make<Careless>(mutator, true)};
  force(mutator, forgotten);
  major();
  force(mutator, forgotten);
  EXPECT_TRUE(reports.empty()) << "plain C++ has no SRT to leave it out of";

  major();
  EXPECT_EQ(force(mutator, careless).as<Stream>()->head, 0);
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].invariant, Invariant::caf_missing_from_srt);
  EXPECT_EQ(reports[0].closure, forgotten.address());
  EXPECT_THAT(reports[0].place, HasSubstr("From"));
  EXPECT_THAT(reports[0].problem,
              AllOf(HasSubstr("collection 2"), HasSubstr(symbol("Careless::entry"))));

  major();
  force(mutator, make<Careless>(mutator, false));
  EXPECT_EQ(reports.size(), 1U) << "each is warned of once";
}

TEST_F(MisuseTest, AnSrtThatNamesTheCafGivesNoWarning) {
  const Srt table{Careless::entry, {&forgotten}};
  const Root careless{mutator, make<Careless>(mutator, false)};
  force(mutator, forgotten);
  major();
  force(mutator, careless);
  EXPECT_TRUE(reports.empty());
}

struct Sloppy : Constructor<> {
  Value declared;
  Word hidden;
};

TEST_F(MisuseTest, HiddenPointerIsAWarningThatIsGivenOnce) {
  const Root sloppy{mutator, make<Sloppy>(mutator, Value{}, cons(1).bits())};
  const Address before = sloppy.get().address();
  minor();
  store(mutator, sloppy, &Sloppy::hidden, cons(2).bits());
  minor();
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].invariant, Invariant::hidden_pointer);
  EXPECT_EQ(reports[0].closure, before);
  EXPECT_EQ(reports[0].slot, before + 2 * word_size);
  EXPECT_THAT(to_string(reports[0]), testing::StartsWith("warning: hidden-pointer"));
  store(mutator, sloppy, &Sloppy::hidden, 0);
}

TEST_F(MisuseTest, OneNumberAmongManyOrAPinnedAddressIsNoHiddenPointer) {
  for (Word number = 0; number < 80; number += 8) make<Sloppy>(mutator, Value{}, number);
  make<Sloppy>(mutator, Value{}, cons(1).bits());
  cons(static_cast<Int>(make_pinned<Cell>(mutator, Value{}).bits()));
  cons(static_cast<Int>(make_pinned<Cell>(mutator, Value{}).bits()));
  EXPECT_TRUE(verify(heap).empty());
}

}  // namespace
}  // namespace thunkery::test

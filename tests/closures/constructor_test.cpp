#include <stdexcept>
#include <utility>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

struct Couple : Constructor<> {
  Value first;
  Value second;
  Int weight;
};

struct Particle : Constructor<> {
  char label;
  Value owner;
  double mass;
  Value next;
  std::int64_t id;
};

struct Unit : Constructor<> {};

template <std::uint16_t Index>
struct Alternative : Constructor<Index, 9> {
  Value payload;
};

class ConstructorTest : public HeapTest {};

TEST_F(ConstructorTest, FieldsAreReadByNameByIndexAndByBinding) {
  const Ref<Couple> pair = make<Couple>(mutator, Value::integer(1), cons(2), 3);
  EXPECT_EQ(pair->first.as_integer(), 1);
  EXPECT_EQ(get<1>(pair).as<Cons>()->head, 2);
  const auto [first, second, weight] = *pair;
  EXPECT_EQ(weight, 3);
  EXPECT_EQ(field(pair, 1), second);
  EXPECT_EQ(field(pair, 0), first);
}

TEST_F(ConstructorTest, TheTableIsDerivedFromTheStruct) {
  const InfoTable& pair = *info_of<Couple>();
  EXPECT_EQ(pair.name(), "Couple");
  EXPECT_EQ(pair.layout, Layout::pointers_first);
  EXPECT_EQ(pair.payload_words, 3);
  EXPECT_EQ(pair.pointer_mask, 0b011U);
  EXPECT_EQ(info_of<Cons>()->layout, Layout::bitmap);
  EXPECT_EQ(info_of<Cons>()->pointer_mask, 0b10U);
  EXPECT_EQ(info_of<Unit>()->payload_words, 0);
  EXPECT_EQ(info_of<Alternative<4>>()->name(), "Alternative<4>");
  EXPECT_EQ(info_of<Cell>()->kind, Kind::reference);
}

TEST_F(ConstructorTest, RawFieldsAreNeverTakenForPointers) {
  const List target = cons(1);
  const auto disguised = static_cast<Int>(target.bits());
  const Root pair{mutator, make<Couple>(mutator, target, Value{}, disguised)};
  minor();
  EXPECT_NE(static_cast<Int>(pair->first.bits()), disguised);
  EXPECT_EQ(pair->weight, disguised);
}

TEST_F(ConstructorTest, DoublesAreAlignedWhereverTheClosureGoes) {
  Root particles{mutator, make_array(mutator, 64)};
  for (std::size_t i = 0; i < 64; ++i) {
    const List spacer = i % 3 == 0 ? cons(0) : List{};
    const double mass = static_cast<double>(i) + 0.5;
    const Value particle = i % 2 == 0
                               ? make<Particle>(mutator, 'p', spacer, mass, Value{}, -1)
                               : make_pinned<Particle>(mutator, 'p', spacer, mass, Value{}, -1);
    store(mutator, particles, i, particle);
  }
  for (int round = 0; round < 4; ++round) {
    for (std::size_t i = 0; i < 64; ++i) {
      const auto particle = particles->at(i).as<Particle>();
      ASSERT_EQ(address_of(&particle->mass) % 8, 0U);
      ASSERT_EQ(particle->mass, static_cast<double>(i) + 0.5);
      ASSERT_EQ(particle->id, -1);
    }
    round < 2 ? minor() : major();
  }
  EXPECT_EQ(address_of(&make<Double>(mutator, 1.5)->value) % 8, 0U);
}

TEST_F(ConstructorTest, AClosureWithNoFieldsKeepsItsIdentity) {
  const Root one{mutator, make<Unit>(mutator)};
  const Root same{mutator, one.get()};
  const Root other{mutator, make<Unit>(mutator)};
  make_all_old();
  EXPECT_EQ(one.get(), same.get());
  EXPECT_NE(one.get(), other.get());
}

TEST_F(ConstructorTest, MatchingIsRightInAFamilyLargerThanTheTags) {
  [&]<std::uint16_t... Index>(std::integer_sequence<std::uint16_t, Index...>) {
    const std::vector<Value> cases{make<Alternative<Index>>(mutator, Value{})...};
    for (std::size_t i = 0; i < cases.size(); ++i) {
      for (const Value value : {cases[i], Value::pointer(cases[i].closure(), Tag::unknown)}) {
        const std::vector<bool> expected{(Index == i)...};
        EXPECT_EQ((std::vector<bool>{value.matches<Alternative<Index>>()...}), expected);
        EXPECT_EQ((std::vector<bool>{value.is<Alternative<Index>>()...}), expected);
        EXPECT_EQ(constructor_index(value), i);
      }
    }
    for (Int n = 0; n < 8; ++n)
      EXPECT_FALSE((Value::integer(n).matches<Alternative<Index>>() || ...));
  }
  (std::make_integer_sequence<std::uint16_t, 9>{});
}

TEST_F(ConstructorTest, IsTellsApartTypesThatShareATag) {
  EXPECT_FALSE(make<Unit>(mutator).is<Cons>());
  EXPECT_FALSE(Value{}.is<Cons>());
}

TEST_F(ConstructorTest, ARefIsTrueExactlyWhenItPoints) {
  for (Int n = -4; n < 8; ++n) {
    EXPECT_FALSE(List::nullary(n));
    EXPECT_FALSE(Value::integer(n).as<Alternative<8>>());
    EXPECT_EQ(Value::integer(n).as<Cons>().as_integer(), n);
  }
  EXPECT_TRUE(make<Alternative<8>>(mutator, Value{}));
  EXPECT_EQ(Value::pointer(cons(7).closure(), Tag::unknown).as<Cons>()->head, 7);
}

TEST_F(ConstructorTest, CopyingKeepsTagsAndAddsMissingOnes) {
  const Value tagged = make<Alternative<1>>(mutator, Value{});
  const Value untagged = Value::pointer(tagged.closure(), Tag::unknown);
  const Root pair{mutator, make<Couple>(mutator, untagged, untagged, 0)};
  const Root also{mutator, Value::pointer(cons(1).closure(), Tag::unknown)};
  minor();
  EXPECT_EQ(pair->first.tag(), constructor_tag(1));
  EXPECT_EQ(pair->second.tag(), constructor_tag(1));
  EXPECT_EQ(also.get().tag(), constructor_tag(0));
}

TEST_F(ConstructorTest, StoreWritesValuesAndRawFields) {
  const Root pair{mutator, make<Couple>(mutator, Value{}, Value{}, 0)};
  make_all_old();
  const List young = cons(5);
  store(mutator, pair, &Couple::second, young);
  store(mutator, pair, &Couple::weight, 9);
  minor();
  EXPECT_EQ(pair->second.as<Cons>()->head, 5);
  EXPECT_EQ(pair->weight, 9);
}

TEST(Reservation, OneCheckCoversSeveralClosures) {
  Runtime runtime{"verify,stress"};
  List list = runtime.cons(1);
  {
    auto room = reserve<Cons, Double, Cons>(keeping(runtime.mutator, list));
    EXPECT_EQ(room.make<Double>(2.5)->value, 2.5);
    list = room.make<Cons>(3, room.make<Cons>(2, list));
    EXPECT_THROW(room.make<Cons>(4, list), std::length_error);
  }
  EXPECT_EQ(runtime.statistics().collections(), 2U);
  EXPECT_EQ(sum(list), 6);
  EXPECT_EQ(runtime.violations(), "");
}

TEST(Reservation, UnusedRoomLeavesTheHeapWalkable) {
  Runtime runtime;
  reserve<Cons, Couple>(runtime.mutator).make<Cons>(1, List{});
  runtime.cons(2);
  EXPECT_EQ(runtime.violations(), "");
}

TEST(Reservation, OneThatOutlivesASafePointHarmsNothingAndCannotBeUsed) {
  Runtime runtime;
  Root<List> list{runtime.mutator};
  {
    auto room = reserve<Cons, Cons>(runtime.mutator);
    runtime.minor();
    list = range(runtime.mutator, 1, 1000);
    EXPECT_THAT([&] { room.make<Cons>(1, List{}); },
                throws<std::logic_error>("after another allocation"));
  }
  EXPECT_EQ(sum(list), sum_to(1000));
  EXPECT_EQ(runtime.violations(), "");
}

TEST_F(ConstructorTest, AnUntypedStoreGivesARefItsTag) {
  const List tail = cons(2);
  const List list = cons(1);
  store_field(mutator, list, 1, Value::pointer(tail.closure(), Tag::unknown));
  EXPECT_EQ(list->tail->head, 2);
}

TEST_F(ConstructorTest, AStoreIntoWhatIsNotInTheHeapSaysWhy) {
  const List stale = cons(1);
  minor();
  EXPECT_THAT([&] { store_slot(mutator, stale, stale->tail, Value{}); },
              throws<std::logic_error>("it is stale"));
}

}  // namespace
}  // namespace thunkery::test

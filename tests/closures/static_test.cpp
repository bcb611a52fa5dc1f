#include <array>
#include <stdexcept>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

// Made before main, when there is no heap.
const List static_primes = make_static<Cons>(2, make_static<Cons>(3, List{}));

/// The sum of a list that was built, and verified, by a static constructor.
const std::int64_t early_sum = [] {
  Runtime runtime{"verify,stress"};
  return sum(range(runtime.mutator, 1, 10));
}();

class StaticTest : public HeapTest {};

TEST(Static, AHeapWorksBeforeMain) { EXPECT_EQ(early_sum, 55); }

TEST_F(StaticTest, ServesManyHeapsAndNeverMoves) {
  Runtime other;
  const Root here{mutator, cons(1, static_primes)};
  const Root there{other.mutator, other.cons(10, static_primes)};
  make_all_old();
  other.major();
  EXPECT_EQ(here->tail.bits(), static_primes.bits());
  EXPECT_EQ(sum(here), 6);
  EXPECT_EQ(sum(there), 15);
}

TEST_F(StaticTest, BytesAndDoublesAreAligned) {
  for (const char* text : {"", "a", "hello, world"}) {
    const Ref<Bytes> bytes = make_static_bytes(text);
    EXPECT_EQ(view(bytes), text);
    EXPECT_EQ(address_of(bytes->elements().data()) % 8, 0U);
    EXPECT_TRUE(looks_like_closure_ptr(bytes));
  }
  const Ref<Double> pi = make_static<Double>(3.25);
  EXPECT_EQ(pi->value, 3.25);
  EXPECT_EQ(address_of(&pi->value) % 8, 0U);
}

TEST_F(StaticTest, CannotPointIntoAHeap) {
  EXPECT_THAT([&] { make_static<Cons>(0, cons(1)); },
              throws<std::invalid_argument>("field 1 of a static Cons"));
}

TEST_F(StaticTest, CannotBeWritten) {
  const auto array = make_static_copy(*make_array(mutator, 2).closure()).as<Array>();
  const auto immutable = throws<std::logic_error>("static closures are immutable");
  EXPECT_THAT([&] { store(mutator, static_primes, &Cons::tail, List{}); }, immutable);
  EXPECT_THAT([&] { store(mutator, static_primes, &Cons::head, 0); }, immutable);
  EXPECT_THAT([&] { store(mutator, array, 0, Value{}); }, immutable);
  EXPECT_THAT([&] { fill(mutator, array, 0, 2, Value{}); }, immutable);
  EXPECT_EQ(sum(static_primes), 5);
}

TEST_F(StaticTest, ACompilersOwnDataCanBeRegistered) {
  alignas(8) static const std::array<Word, 3> data{info_of<Cons>().header(), 5,
                                                   static_primes.bits()};
  const Value list = register_static(*pointer_to<const Closure>(address_of(&data)));
  EXPECT_EQ(list.address() == address_of(&data), !compact_words);
  const Root longer{mutator, cons(1, list.as<Cons>())};
  major();
  EXPECT_EQ(sum(longer), 11);

  static const std::array<Word, 1> junk{64};
  EXPECT_THROW(register_static(*pointer_to<const Closure>(address_of(&junk))),
               std::invalid_argument);
}

}  // namespace
}  // namespace thunkery::test

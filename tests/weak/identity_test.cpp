#include <set>
#include <stdexcept>
#include <unordered_map>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class IdentityTest : public LazyTest {};
THUNKERY_PLAIN_AND_STRESSED(IdentityTest);

TEST_P(IdentityTest, IsStableAndIsNeverSharedOrReused) {
  const Root list{mutator, cons(1)};
  const std::uint64_t number = identity(mutator, list);
  const Value constant = make_static<Cons>(1, List{});
  std::set<std::uint64_t> seen{number, identity(mutator, constant)};
  for (Int i = 0; i < 100; ++i) {
    EXPECT_TRUE(seen.insert(identity(mutator, cons(1))).second);
    EXPECT_TRUE(seen.insert(identity(mutator, integer(i))).second);
    i % 10 == 9 ? major() : minor();
    EXPECT_EQ(identity(mutator, list), number);
  }
  EXPECT_EQ(identity(mutator, Value::pointer(list.get().closure(), Tag::unknown)), number);
  EXPECT_TRUE(seen.contains(identity(mutator, constant)));
}

TEST_P(IdentityTest, KeepsNothingAlive) {
  const Root weak{mutator, make_weak(mutator, cons(1))};
  identity(mutator, weak->key().value_or(Value{}));
  major();
  EXPECT_FALSE(weak->key());
}

TEST_P(IdentityTest, AThunkHasThatOfItsValueOnceItHasOne) {
  const Root list{mutator, cons(1)};
  const Root inner{mutator, delay(list)};
  EXPECT_THAT([&] { identity(mutator, inner); }, throws<std::invalid_argument>("force it first"));
  force(mutator, delay(inner));
  EXPECT_EQ(identity(mutator, inner), identity(mutator, list));
}

TEST(Identity, ATableNeedsNoRehashAndAMinorCollectionLooksOnlyAtYoungKeys) {
  Runtime runtime;
  std::unordered_map<std::uint64_t, Int> table;
  Root<List> keys{runtime.mutator};
  const auto add = [&](Int count) {
    for (Int i = 0; i < count; ++i) {
      keys = runtime.cons(static_cast<Int>(table.size()), keys);
      table.emplace(identity(runtime.mutator, keys), keys->head);
    }
  };
  add(100'000);
  runtime.make_all_old();
  add(10);
  EXPECT_EQ(runtime.growth_of(&Statistics::identities_examined, [&] { runtime.minor(); }), 10U);
  runtime.major();
  for (List key = keys; key; key = key->tail)
    ASSERT_EQ(table.at(identity(runtime.mutator, key)), key->head);
}

}  // namespace
}  // namespace thunkery::test

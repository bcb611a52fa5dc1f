#include <sys/mman.h>

#include <random>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

class LooksLikeTest : public HeapTest {};

TEST_F(LooksLikeTest, AcceptsRealTablesAndClosures) {
  EXPECT_TRUE(looks_like_info_ptr(info_of<Cons>().header()));
  EXPECT_TRUE(looks_like_info_ptr(info_of<detail::RootFrame>().header()));
  EXPECT_TRUE(looks_like_closure_ptr(cons(1)));
  EXPECT_TRUE(looks_like_closure_ptr(make_array(mutator, 100'000)));
  EXPECT_TRUE(looks_like_closure_ptr(make_pinned<Cell>(mutator, Value{})));
  EXPECT_TRUE(looks_like_closure_ptr(make_static<Cons>(1, List{})));
}

TEST_F(LooksLikeTest, RejectsNearMisses) {
  const List list = cons(1);
  EXPECT_FALSE(looks_like_info_ptr(info_of<Cons>().header() + word_size));
  EXPECT_FALSE(looks_like_info_ptr(info_of<Cons>().header() + 1));
  EXPECT_FALSE(looks_like_info_ptr(list.bits()));
  EXPECT_FALSE(looks_like_closure_ptr(Value::integer(1)));
  EXPECT_FALSE(looks_like_closure_ptr(Value::from_bits(list.bits() + word_size)));
  EXPECT_FALSE(looks_like_closure_ptr(Value::from_bits(info_of<Cons>().header())));
  minor();
  EXPECT_FALSE(looks_like_closure_ptr(list));
}

TEST_F(LooksLikeTest, NeverFaults) {
  make_raw_array<char>(mutator, 7000);  // so that no other closure is one bit away
  const Value inside = make_array(mutator, 10);
  const Value in_a_dead_heap = Runtime{}.cons(1);
  void* unreadable = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::vector<Word> words{0,
                          1,
                          8,
                          ~Word{0},
                          ~tag_mask,
                          in_a_dead_heap.bits(),
                          static_cast<Word>(address_of(unreadable) + 64)};
  // Flipping a high bit gives addresses that share an entry of the chunk map.
  for (std::size_t bit = tag_bits; bit < 8 * word_size; ++bit)
    words.push_back(inside.bits() ^ Word{1} << bit);
  std::mt19937_64 random;
  for (int i = 0; i < 100'000; ++i) words.push_back(static_cast<Word>(random() >> random() % 64));

  for (const Word word : words) {
    const Value value = Value::from_bits(word);
    EXPECT_EQ(looks_like_closure_ptr(value), value == inside) << word;
    EXPECT_FALSE(looks_like_info_ptr(word | 1U)) << word;
  }
  munmap(unreadable, 4096);
}

}  // namespace
}  // namespace thunkery::test

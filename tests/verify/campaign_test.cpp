#include <algorithm>
#include <map>

#include "closures/process/symbols.hpp"
#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

struct Third : Function<3> {
  Value held;
  [[nodiscard]] Value call(Mutator& /*mutator*/, std::span<Value> /*arguments*/) const {
    return held;
  }
  static Code entry;
};
THUNKERY_FUNCTION(Third)

/// What the test knows of a closure from having made it. It asks the library nothing.
struct Known {
  Value pointer;
  bool is_old;
  /// The words that hold values, counting the header as 0, and those of them that are a Ref.
  std::vector<std::size_t> slots;
  std::vector<std::size_t> refs{};
};

class Campaign : public LazyHeapTest {
 protected:
  /// Closures of every kind, which point to earlier ones. They are found again from `made_`.
  void build(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const Value a = earlier();
      const Value b = earlier();
      const std::vector<std::function<void()>> makers{
          [&] {
            add(make<Pair>(mutator, a, b), {1, 2});
          },
          [&] { add(cons(static_cast<Int>(i)), {2}, {2}); },
          [&] { add(make<Cell>(mutator, a), {1}); },
          [&] {
            add(make_array(mutator, 3, a), {2, 3, 4});
          },
          [&] { add(make_bytes(mutator, "some text"), {}); },
          [&] { add(make<Double>(mutator, 1.5), {}); },
          [&] { add(make<Successor>(mutator, a), {2}); },
          [&] { add(make_selector(mutator, make<From>(mutator, 0), 0), {2}); },
          [&] { add(make<Third>(mutator, a), {1}); },
          [&] { add(apply(mutator, make<Third>(mutator, a), b), {3}); },
          [&] { add(make_ephemeron(mutator, integer(1), b), {2}); },
          [&] { add(make_stack(mutator, a), {}); },
          [&] { add(make_resource(mutator, nullptr, 0, [](void* /*data*/) {}), {}); },
      };
      makers[below(makers.size())]();
    }
  }

  void add(Value closure, std::vector<std::size_t> slots, std::vector<std::size_t> refs = {}) {
    made_.push_back(closure);
    known_.push_back({{}, false, std::move(slots), std::move(refs)});
  }
  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
  Value earlier() { return made_.empty() ? Value{} : made_[below(made_.size())]; }

  Word corrupt(Word word) {
    const Word other = earlier().bits();
    switch (random_() % 8) {
      case 0:
        return word ^ Word { 1 } << random_() % (8 * word_size);
      case 1:
        return static_cast<Word>(random_());
      case 2:
        return static_cast<Word>(word + (random_() % 64 - 32));
      case 3:
        return other;
      case 4:
        return static_cast<Word>(other + (random_() % 64 - 32));
      case 5:
        return *pointer_to<Word>(other & ~tag_mask);
      case 6:
        return random_() % 2 == 0 ? 0 : other & ~tag_mask;
      default:
        return static_cast<Word>(other + random_() % (4 * mib));
    }
  }

  enum class Verdict { valid, invalid, unknown };

  [[nodiscard]] Verdict judge_slot(const Known& holder, std::size_t slot, Word good,
                                   Word word) const {
    if ((word & immediate_mask) == immediate_mask) return Verdict::valid;
    const Word address = word & ~tag_mask;
    const auto target = std::find_if(known_.begin(), known_.end(), [&](const Known& each) {
      return each.pointer.address() == address;
    });
    // Those that it did not make itself, such as a selector's selectee, begin with a header.
    if (target == known_.end())
      return could_be_a_closure(address) ? Verdict::unknown : Verdict::invalid;
    const bool is_ref = std::count(holder.refs.begin(), holder.refs.end(), slot) != 0;
    if (word != target->pointer.bits() && (word != address || is_ref)) return Verdict::invalid;
    return holder.is_old && !target->is_old && word != good ? Verdict::invalid : Verdict::valid;
  }

  static bool could_be_a_closure(Address address) {
    Word header = 0;
    return read_safely(address, &header, sizeof header) && looks_like_info_ptr(header);
  }

  std::mt19937_64 random_{2027};
  std::vector<Value> made_;
  std::vector<Known> known_;
  ExternalRoots roots_{heap, "made", [this](RootVisitor& visit) { visit(made_); }};
};

TEST_F(Campaign, TenThousandCorruptWordsCrashNothingAndEveryInvalidOneIsCaught) {
  build(60);
  make_all_old();
  for (Known& known : known_) known.is_old = true;
  build(60);
  ASSERT_EQ(statistics().collections(), 2U);
  for (std::size_t i = 0; i < made_.size(); ++i) known_[i].pointer = made_[i];

  std::map<Verdict, int> verdicts;
  const int trials = is_emulated ? 1000 : 10'000;
  for (int trial = 0; trial < trials; ++trial) {
    const Known& victim = known_[below(known_.size())];
    const std::size_t slot =
        victim.slots.empty() || random_() % 3 == 0 ? 0 : victim.slots[below(victim.slots.size())];
    Word& word = pointer_to<Word>(victim.pointer.address())[slot];
    const Word good = word;
    const Word bad = corrupt(good);
    // Another closure's table may or may not fit the words that follow.
    const Verdict verdict = bad == good                ? Verdict::valid
                            : slot != 0                ? judge_slot(victim, slot, good, bad)
                            : looks_like_info_ptr(bad) ? Verdict::unknown
                                                       : Verdict::invalid;
    word = bad;
    std::vector<Violation> found = verify(heap);
    show(victim.pointer);
    word = good;

    ++verdicts[verdict];
    std::erase_if(found,
                  [](const Violation& violation) { return is_warning(violation.invariant); });
    if (verdict == Verdict::valid) {
      ASSERT_TRUE(found.empty()) << "trial " << trial << ": " << to_string(found[0]);
    } else if (verdict == Verdict::invalid) {
      ASSERT_FALSE(found.empty()) << "trial " << trial;
      ASSERT_EQ(found[0].slot, address_of(&word))
          << "trial " << trial << ": " << to_string(found[0]);
    }
  }
  std::cout << verdicts[Verdict::invalid] << " invalid, " << verdicts[Verdict::valid] << " valid, "
            << verdicts[Verdict::unknown] << " undecided\n";
  EXPECT_GT(verdicts[Verdict::invalid], trials / 2);
  EXPECT_GT(verdicts[Verdict::valid], trials / 20);
}

}  // namespace
}  // namespace thunkery::test

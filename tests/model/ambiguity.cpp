// The random mutator's conservative roots: words that point anywhere into closures, or once did.
#include <algorithm>

#include "tests/model/api.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

void RandomMutator::register_ambiguous_roots() {
  const auto bytes = std::as_bytes(std::span{ambiguous_words_});
  if (in_c()) {
    const auto roots = owned(thk_conservative_create(c_heap_, bytes.data(), bytes.size()),
                             thk_conservative_destroy);
    skip_below_ = [roots](const void* top) { thk_conservative_skip_below(roots.get(), top); };
  } else {
    const auto roots = std::make_shared<ConservativeRoots>(heap_, bytes);
    skip_below_ = [roots](const void* top) { roots->skip_below(top); };
  }
}

Word& RandomMutator::ambiguous_word(std::size_t index) {
  return ambiguous_words_[ambiguous_words_.size() - 1 - index];
}

void RandomMutator::push_ambiguous_root(const Both& both) {
  if (both.node() == nullptr || ambiguous_.size() == ambiguous_words_.size()) return;
  Word& word = ambiguous_word(ambiguous_.size());
  word = static_cast<Word>(both.real.address() +
                           below(both.real.closure()->size_in_words() * word_size));
  ambiguous_.push_back(both);
  both.hold();
  if (hides_stale_words_) skip_below_(&word);
}

void RandomMutator::pop_ambiguous_roots(std::size_t left, bool hides_stale_words) {
  for (; ambiguous_.size() > left; ambiguous_.pop_back()) --ambiguous_.back().node()->holds;
  hides_stale_words_ = hides_stale_words;
  const std::span in_use = std::span{ambiguous_words_}.last(ambiguous_.size());
  skip_below_(hides_stale_words ? in_use.data() : nullptr);
}

void RandomMutator::change_ambiguous_roots() {
  if (ambiguous_.size() <= below(4)) return push_ambiguous_root(any_node());
  pop_ambiguous_roots(below(4), one_in(2));
}

/// So many that tracing starts before all have been found. They grow old in place while what they
/// point to moves, and each of those has a second pointer, which shows if it is copied twice.
void RandomMutator::crowd_with_ambiguous_roots() {
  pop_ambiguous_roots(0, one_in(2));
  const auto make_garbage = [&](std::size_t bytes) { make_raw_array<char>(mutator_, bytes); };
  for (std::size_t count = below(std::min(scale_, ambiguous_words_.size())); count > 0; --count) {
    if (one_in(8) && !ambiguous_.empty()) {
      push_ambiguous_root(Both{ambiguous_[below(ambiguous_.size())]});
    } else {
      push_ambiguous_root(born(make<Cell>(mutator_, Value{}), node_of(info_of<Cell>(), {Int{0}})));
    }
  }
  for (int i = 0; i < 8; ++i) make_garbage(8000);
  api().collect(Collection::minor);

  const Both all =
      born(make_array(mutator_, ambiguous_.size()), array_of(ambiguous_.size(), Int{0}));
  const Root array{mutator_, all.real.as<Array>()};
  for (std::size_t i = 0; i < ambiguous_.size(); ++i) {
    // Only sparse blocks are evacuated.
    make_garbage(256);
    const Both item = one_in(50) ? any_value() : Both{};
    const Both young =
        born(make<Cell>(mutator_, item.real), node_of(info_of<Cell>(), {item.model}));
    store(mutator_, ambiguous_[i].real.as<Cell>(), &Cell::value, young.real);
    store(mutator_, array, i, young.real);
    ambiguous_[i].node()->words[0] = all.node()->words[1 + i] = young.model;
  }
  keep({array.get(), all.model});
  api().collect(Collection::minor);
}

}  // namespace thunkery::test

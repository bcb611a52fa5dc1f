// Finds raw words that hold pointers, which the collector will neither follow nor update.
#pragma once

#include <map>
#include <utility>

#include "verify/closure_index.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Any one raw word may look like a pointer by chance, so this warns of a field only if it does in
/// half of the closures of its table, not counting those in which it looks like an immediate.
class HiddenPointers {
 public:
  explicit HiddenPointers(const ClosureIndex& index) : index_{index} {}

  /// For each of the embedder's closures and frames that has a raw word.
  [[gnu::always_inline]] void look_at(const Closure& closure, std::size_t field) {
    const Value word = closure.fields()[field];
    if (word.is_immediate()) return;
    if (is_counting_) return count(closure, field);
    if (detail::is_in_a_generation(word)) [[unlikely]] {
      suspect(closure, field);
    }
  }
  void look_at(const Closure& closure);

  /// If this is true, every closure must be shown again before report().
  [[nodiscard]] bool begin_counting() { return is_counting_ = !suspects_.empty(); }
  void report(Findings& findings) const;

 private:
  struct Suspect {
    const Closure* example;
    std::size_t pointers = 0;
    std::size_t closures = 0;
  };

  void suspect(const Closure& closure, std::size_t field);
  void count(const Closure& closure, std::size_t field);

  const ClosureIndex& index_;
  std::map<std::pair<Word, std::size_t>, Suspect> suspects_;
  bool is_counting_ = false;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

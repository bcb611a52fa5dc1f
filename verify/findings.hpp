// The violations that one verification has found.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gc/collect/quarantine.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/verify.hpp"
#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// What a slot belongs to: a closure or frame with a valid header, or else a kind of root.
struct Owner {
  const Closure* closure = nullptr;
  std::string_view root;
  std::size_t root_index = 0;
};

/// Such as "root 3 of "registers"". Requires a root.
std::string describe(const Owner& root);
/// Such as "the Cons at 0x7f3a40001018, which collection 3 moved".
std::string describe(const gc::Quarantine::Ghost& ghost);

/// Each fills in what a report says about its closure.
void describe_closure(Violation& violation);
void describe_table(Violation& violation, Word header);

class Findings {
 public:
  /// One fault often breaks many slots, and the first few tell the story.
  static constexpr std::size_t capacity = 100;

  [[gnu::cold]] void bad_slot(Invariant invariant, const Owner& owner, const Value& slot,
                              std::string_view problem);
  /// `previous` is the closure just before, if that is known.
  [[gnu::cold]] void bad_header(Invariant invariant, const Closure& closure,
                                const Closure* previous, std::string_view problem);
  [[gnu::cold]] void bad_closure(Invariant invariant, const Closure& closure, std::string problem);
  [[gnu::cold]] void bad_accounting(std::string place, std::string problem);

  [[nodiscard]] bool full() const { return violations_.size() >= capacity; }
  [[nodiscard]] bool empty() const { return violations_.empty(); }
  [[nodiscard]] std::vector<Violation> take();

 private:
  std::vector<Violation> violations_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

// Does random things to a heap and to a model of it, and compares them after every collection.
#pragma once

#include <absl/cleanup/cleanup.h>

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <set>
#include <string>
#include <vector>

#include "tests/model/checks.hpp"
#include "tests/model/choices.hpp"
#include "tests/model/graph.hpp"
#include "workloads/common.hpp"

namespace thunkery::test {

using workloads::range;

[[nodiscard]] inline auto set_while_in_scope(bool& flag, bool value) {
  return absl::Cleanup{[&flag, before = std::exchange(flag, value)] { flag = before; }};
}

/// Throws what made a call of the C API fail.
Value unless_failed(thk_value value);

class RandomMutator {
 public:
  /// `scale` bounds the size of the largest structure that one step builds, in words. The graph
  /// must outlive the heap. `exchange` is where other threads' mutators put lists, if there are
  /// any.
  RandomMutator(Mutator& mutator, Graph& graph, Choices choices, std::size_t scale,
                const Handle<Ref<Array>>* exchange = nullptr);
  ~RandomMutator();
  RandomMutator(const RandomMutator&) = delete;
  RandomMutator& operator=(const RandomMutator&) = delete;

  /// Stops early if the choices end. Throws std::runtime_error at the first difference.
  void run(int steps);
  void collect_and_compare();

  [[nodiscard]] Statistics statistics() const { return heap_.statistics(); }
  /// How often it has caught HeapExhausted, and dropped what it held.
  [[nodiscard]] int exhaustions() const { return exhaustions_; }

  // For the code of its own closures and frames.
  void keep(const Both& both);
  Step continue_thunk(Value target);
  Value compute_thunk(Value target);
  Step continue_coroutine();

 private:
  struct Interruption {};

  /// A root of any kind.
  struct Place {
    std::function<Value()> get;
    std::function<void(Value)> set;
    Field model = Int{0};
  };

  void step();
  void run_nested();
  void compare_if_collected();

  std::size_t below(std::size_t bound) { return choices_.below(bound); }
  bool one_in(std::size_t n) { return choices_.one_in(n); }
  std::size_t any_length();
  Placement any_placement() { return one_in(10) ? Placement::pinned : Placement::movable; }
  Both any_value();
  Both any_node(const std::function<bool(const Node&)>& wanted);
  RawWord any_raw_word();
  Both born(Value real, Node node, Placement placement = Placement::movable);
  Both born_fixed(Value real, std::vector<Field> words);

  Both allocate_typed();
  Both allocate_from_a_table();
  Both allocate_array();
  Both allocate_bytes();
  Both allocate_chain();
  void write_one();
  void write_in_bulk();
  void change_pins();
  void change_an_ambiguous_root();
  void nest_in_roots(std::size_t depth);

  // In arithmetic.cpp.
  Both born_integer(Value real, const std::string& digits);
  Both allocate_integer();
  void calculate();

  // In c_calls.cpp.
  void call_from_c();
  void swap_from_c(const Both& desired);
  void misuse_from_c();

  // In evaluation.cpp.
  void push_deliveries(std::size_t count);
  void nest_in_frames();
  Both allocate_thunk();
  Both allocate_selector();
  void interrupt_by_throwing();
  void force_one();
  void catch_one();
  void apply_one();
  void use_a_stack();
  void use_the_caf();

  // In inspection.cpp.
  void inspect_one();

  // In polling.cpp.
  void interrupt();
  void nest_in_a_mask();
  void change_a_handler();
  void remove_handlers();

  // In reshaping.cpp.
  Both allocate_blank();
  void reshape_one();

  // In sharing.cpp.
  void call_out();
  void use_the_exchange();

  // In weakness.cpp.
  void use_an_ephemeron();
  void watch_for_death();
  void use_a_resource();
  void check_an_identity();

  Choices choices_;
  std::size_t scale_;
  Graph& graph_;
  Mutator& mutator_;
  Heap& heap_ = mutator_.heap();
  const Handle<Ref<Array>>* exchange_;
  std::vector<Both> statics_;

  std::vector<Place> places_;
  std::array<Value, 4> range_;
  std::array<Value, 4> shown_;
  ExternalRoots range_roots_{heap_, "range", range_};
  ExternalRoots callback_roots_;
  std::list<Handle<>> handles_;
  std::list<std::pair<Pin<>, Field>> pins_;
  /// Each word points somewhere into the closure beside it, or else is stale.
  std::array<Word, 3> ambiguous_words_{};
  std::array<Both, 3> ambiguous_{};
  ConservativeRoots ambiguous_roots_{heap_, std::as_bytes(std::span{ambiguous_words_})};
  StablePointer stable_{heap_, {}};
  Raised raised_{mutator_, {}};

  Handle<> held_caf_{heap_};
  std::uint64_t caf_identity_ = 0;
  std::set<std::uint64_t> identities_;

  /// Whether the innermost native call is resume().
  bool can_suspend_ = false;
  bool is_masked_ = false;
  int nesting_ = 0;
  int exhaustions_ = 0;
  std::uint64_t compared_at_ = 0;
};

}  // namespace thunkery::test

// Does random things to a heap and to a model of it, and compares them after every collection.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "tests/model/graph.hpp"
#include "tests/support/fixture.hpp"

namespace thunkery::test {

class RandomMutator {
 public:
  /// `scale` bounds the size of the largest structure that one step builds, in words. The graph
  /// must outlive the heap. `exchange` is where other threads' mutators put lists, if there are
  /// any.
  RandomMutator(Mutator& mutator, Graph& graph, std::uint64_t seed, std::size_t scale,
                const Handle<Ref<Array>>* exchange = nullptr);

  /// Throws std::runtime_error at the first difference.
  void run(int steps);

  [[nodiscard]] Statistics statistics() const { return heap_.statistics(); }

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

  struct Shape {
    Info info;
    std::vector<bool> holds_value;
  };

  void step();
  void run_nested();
  void compare_if_collected();

  std::size_t below(std::size_t bound) { return static_cast<std::size_t>(random_() % bound); }
  bool one_in(std::size_t n) { return below(n) == 0; }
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
  void interrupt();

  // In evaluation.cpp.
  void push_deliveries(std::size_t count);
  void nest_in_frames();
  Both allocate_thunk();
  Both allocate_selector();
  void interrupt_by_throwing();
  void force_one();
  void apply_one();
  void use_a_stack();
  void use_the_caf();

  // In reshaping.cpp.
  Both allocate_blank();
  void reshape_one();

  // In sharing.cpp.
  void use_the_exchange();

  // In weakness.cpp.
  void use_an_ephemeron();
  void watch_for_death();
  void check_an_identity();

  std::mt19937_64 random_;
  std::size_t scale_;
  Graph& graph_;
  Mutator& mutator_;
  Heap& heap_ = mutator_.heap();
  const Handle<Ref<Array>>* exchange_;
  std::vector<Shape> shapes_;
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

  Value caf_;
  Handle<> held_caf_{heap_};
  int caf_evaluations_ = 0;
  std::set<std::uint64_t> identities_;

  /// Whether the innermost native call is resume().
  bool can_suspend_ = false;
  int nesting_ = 0;
  std::uint64_t compared_at_ = 0;
};

}  // namespace thunkery::test

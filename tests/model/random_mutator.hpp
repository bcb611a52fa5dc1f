// Does random things to a heap and to a model of it, and compares them after every collection.
#pragma once

#include <absl/cleanup/cleanup.h>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "tests/model/checks.hpp"
#include "tests/model/choices.hpp"
#include "tests/model/from_c.hpp"
#include "tests/model/graph.hpp"
#include "workloads/common.hpp"

namespace thunkery::test {

using workloads::range;

class Api;

[[nodiscard]] inline auto set_while_in_scope(bool& flag, bool value) {
  return absl::Cleanup{[&flag, before = std::exchange(flag, value)] { flag = before; }};
}

class RandomMutator {
 public:
  /// `scale` bounds the size of the largest structure that one step builds, in words. The graph
  /// must outlive the heap. `exchange` is where other threads' mutators put lists. If it is null,
  /// no other random mutator may be running in the process.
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

  /// If so, it has the heap, the CAFs and the process's signals to itself.
  [[nodiscard]] bool is_alone() const { return exchange_ == nullptr; }
  std::size_t below(std::size_t bound) { return choices_.below(bound); }
  bool one_in(std::size_t n) { return choices_.one_in(n); }
  /// Whether to make a call through the C API. It takes none of a script's bytes.
  bool in_c() { return choices_.bits() % 2 != 0; }
  Api api();

  // In access.cpp.
  void read_one();
  void check_the_shape_of(const Both& both);
  std::pair<Both, std::size_t> any_writable_word();
  void write_one();
  void swap_one();
  void write_in_bulk();

  // In allocation.cpp.
  Both born(Value real, Node node, Placement placement = Placement::movable);
  Both born_fixed(Value real, std::vector<Field> words);
  Both allocate_typed();
  Both allocate_record();
  Both allocate_from_a_table();
  Both allocate_array();
  Both allocate_bytes();
  Both allocate_chain();

  // In ambiguity.cpp.
  void register_ambiguous_roots();
  Word& ambiguous_word(std::size_t index);
  void push_ambiguous_root(const Both& both);
  void pop_ambiguous_roots(std::size_t left, bool hides_stale_words);
  void change_ambiguous_roots();
  void crowd_with_ambiguous_roots();

  // In application.cpp.
  void apply_one();
  Value apply_somehow(Value function, std::span<Value> arguments);

  // In arithmetic.cpp.
  Both born_integer(Value real, const std::string& digits);
  Both allocate_integer();
  void calculate();

  // In cafs.cpp.
  void use_the_caf();
  void follow_srts();

  // In choosing.cpp.
  std::size_t any_length();
  Placement any_placement() { return one_in(10) ? Placement::pinned : Placement::movable; }
  Both any_value();
  Both any_node(const std::function<bool(const Node&)>& wanted = {});
  RawWord any_raw_word();

  // In collecting.cpp.
  void collect_one(Collection kind);
  void stir();
  void read_statistics();
  void walk_frames();

  // In evaluation.cpp.
  Both allocate_thunk();
  Both allocate_selector();
  Step suspend_then_evaluate(Value target);
  void force_one();
  void restart_a_step();
  void force_a_loop();

  // In frames.cpp.
  void push_delivery(bool is_handler);
  void push_deliveries(std::size_t count);
  void push_some_deliveries();
  void nest_in_frames();
  Step raise_somehow(Value exception);
  void catch_one();
  void raise_uncaught();

  // In inspection.cpp.
  void inspect_one();

  // In neighbour.cpp.
  void visit_another_heap();

  // In polling.cpp.
  void set_interrupt_handler(bool throws);
  void interrupt();
  void interrupt_by_throwing();
  void poll_keeping_one();
  void require_served(const int& runs);
  void nest_in_a_mask();
  void set_collection_handler();
  void set_poll_handler();
  void change_a_handler();
  void remove_handlers();
  void on_interrupt();
  void on_collection(std::uint64_t count);
  Ref<Stack> on_preemption(Ref<Stack> interrupted);

  // In refusals.cpp.
  void misuse();

  // In reshaping.cpp.
  Both allocate_blank();
  void reshape_one();

  // In rooting.cpp.
  void register_places();
  void change_pins();
  void nest_in_roots(std::size_t depth);
  void nest_in_a_root(Place place, std::size_t depth);
  void unwind_roots();

  // In sharing.cpp.
  void call_out();
  void use_the_exchange();

  // In signals.cpp.
  void take_signals();
  void limit_in_a_register();

  // In stacks.cpp.
  void use_a_stack();
  void run_a_relay();
  void end_runner(Value stack, Value baton);
  void wait_for_a_thunk();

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
  thk_mutator* c_mutator_ = &mutator_.registers();
  thk_heap* c_heap_ = thk_heap_of(c_mutator_);
  const Handle<Ref<Array>>* exchange_;
  std::vector<Both> statics_;

  std::vector<Place> places_;
  std::array<Value, 8> external_;
  std::vector<Owned> external_roots_;
  void* stable_ = nullptr;
  Raised raised_{mutator_, {}};
  /// A pinned closure stays where it is, so the value is always current.
  std::deque<std::pair<Owned, Both>> pins_;

  /// Like a native stack, it is used from the end. Each word in use points somewhere into its
  /// closure in `ambiguous_`, and the others are stale.
  std::array<Word, 512> ambiguous_words_{};
  std::vector<Both> ambiguous_;
  /// It owns the registration of those words.
  std::function<void(const void*)> skip_below_;
  bool hides_stale_words_ = false;

  Handle<> held_caf_{heap_};
  std::uint64_t caf_identity_ = 0;
  std::set<std::uint64_t> identities_;

  /// Whether the innermost native call is resume().
  bool can_suspend_ = false;
  bool is_masked_ = false;
  bool interrupt_throws_ = false;
  /// How often each handler has run.
  int interrupts_ = 0;
  int collection_notices_ = 0;
  int preemptions_ = 0;
  /// At 0, no handler, mask or step of the trampoline is around the operation in hand.
  int nesting_ = 0;
  int exhaustions_ = 0;
  std::uint64_t compared_at_ = 0;
};

}  // namespace thunkery::test

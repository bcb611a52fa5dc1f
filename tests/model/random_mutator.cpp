#include "tests/model/random_mutator.hpp"

#include <stdexcept>

#include "tests/model/api.hpp"
#include "tests/model/permanent.hpp"

namespace thunkery::test {

RandomMutator::RandomMutator(Mutator& mutator, Graph& graph, Choices choices, std::size_t scale,
                             const Handle<Ref<Array>>* exchange)
    : choices_{choices},
      scale_{scale},
      graph_{graph},
      mutator_{mutator},
      exchange_{exchange},
      statics_{add_statics(graph)} {
  register_ambiguous_roots();
  register_places();
}

RandomMutator::~RandomMutator() {
  remove_handlers();
  api().free_stable(stable_);
}

Api RandomMutator::api() { return {mutator_, in_c()}; }

void RandomMutator::run(int steps) {
  for (int i = 0; i < steps && choices_.begin_step(); ++i) {
    try {
      step();
    } catch (const Raised&) {
      // From a thunk, which the model does not follow.
    } catch (const Interruption&) {
    } catch (const std::logic_error& error) {
      // A thunk that was frozen just as it suspended its stack has been thawed in a native call.
      if (std::string_view{error.what()}.find("nowhere to go") == std::string_view::npos) throw;
    } catch (const HeapExhausted&) {
      ++exhaustions_;
      compare_if_collected();
      // In a crowd, each thread would verify the whole heap for the same shortage.
      if (is_alone()) in_c() ? require_sound(c_heap_) : require_sound(heap_);
      for (Place& place : places_) {
        place.set(Value{});
        place.model = Int{0};
      }
      pop_ambiguous_roots(0, true);
    }
    compare_if_collected();
  }
}

void RandomMutator::run_nested() {
  if (nesting_ == 2) return;
  ++nesting_;
  const absl::Cleanup leave = [&] { --nesting_; };
  run(static_cast<int>(below(200)));
}

void RandomMutator::step() {
  using Self = RandomMutator;
  using Action = std::function<void(Self&)>;
  const auto keeping = [](Both (Self::*give)()) -> Action {
    return [give](Self& self) { self.keep((self.*give)()); };
  };
  static const std::vector<std::pair<std::size_t, Action>> actions{
      {220, keeping(&Self::allocate_typed)},
      {50, keeping(&Self::allocate_record)},
      {120, keeping(&Self::allocate_from_a_table)},
      {60, keeping(&Self::allocate_blank)},
      {70, keeping(&Self::allocate_array)},
      {40, keeping(&Self::allocate_bytes)},
      {10, keeping(&Self::allocate_chain)},
      {20, keeping(&Self::any_value)},
      {40, &Self::read_one},
      {280, &Self::write_one},
      {30, &Self::swap_one},
      {60, &Self::write_in_bulk},
      {20, &Self::reshape_one},
      {30, &Self::change_pins},
      {20, &Self::change_ambiguous_roots},
      {2, &Self::crowd_with_ambiguous_roots},
      {20, [](Self& self) { range(self.mutator_, 1, static_cast<Int>(self.below(self.scale_))); }},
      {5, [](Self& self) { self.collect_one(Collection::minor); }},
      {1, [](Self& self) { self.collect_one(Collection::major); }},
      {1, [](Self& self) { self.collect_one(Collection::shrinking); }},
      {2, &Self::read_statistics},
      {2, &Self::walk_frames},
      {4,
       [](Self& self) { self.nest_in_roots(self.below(std::min<std::size_t>(self.scale_, 600))); }},
      {4, &Self::unwind_roots},
      {4, &Self::nest_in_frames},
      {4, &Self::interrupt},
      {80, keeping(&Self::allocate_thunk)},
      {50, keeping(&Self::allocate_selector)},
      {70, &Self::force_one},
      {6, &Self::restart_a_step},
      {2, &Self::force_a_loop},
      {60, &Self::apply_one},
      {40, &Self::use_a_stack},
      {5, &Self::run_a_relay},
      {6, &Self::wait_for_a_thunk},
      {5, &Self::use_the_caf},
      {2, &Self::follow_srts},
      {50, &Self::use_an_ephemeron},
      {20, &Self::watch_for_death},
      {30, &Self::check_an_identity},
      {60, &Self::use_the_exchange},
      {1, &Self::visit_another_heap},
      {12, &Self::poll_keeping_one},
      {30, &Self::calculate},
      {10, &Self::misuse},
      {4, &Self::inspect_one},
      {2, &Self::nest_in_a_mask},
      {6, &Self::change_a_handler},
      {3, &Self::take_signals},
      {2, &Self::limit_in_a_register},
      {15, &Self::catch_one},
      {4, &Self::raise_uncaught},
      {10, &Self::use_a_resource},
  };
  std::size_t total = 0;
  for (const auto& action : actions) total += action.first;
  std::size_t roll = below(total);
  for (const auto& [weight, action] : actions) {
    if (roll < weight) return action(*this);
    roll -= weight;
  }
}

void RandomMutator::keep(const Both& both) {
  const Both value = both.settled();
  if (value.node() != nullptr && (value.real.is_immediate() ||
                                  value.real.closure()->info().header() != value.node()->header)) {
    throw std::runtime_error{"a value is not the closure that it should be"};
  }
  if (const Int* number = std::get_if<Int>(&value.model))
    require(value.real == Value::integer(*number), "a value is not the integer that it should be");
  Place& place = places_[below(places_.size())];
  place.set(both.real);
  place.model = both.model;
}

void RandomMutator::collect_and_compare() {
  collect(mutator_);
  compare_if_collected();
}

void RandomMutator::compare_if_collected() {
  const std::uint64_t collections = statistics().collections();
  if (std::exchange(compared_at_, collections) == collections) return;
  std::vector<Both> roots{ambiguous_.begin(), ambiguous_.end()};
  for (const Place& place : places_) roots.push_back({place.get(), place.model});
  for (const auto& [pin, both] : pins_) roots.push_back(both);
  const std::string difference = first_difference(roots);
  if (!difference.empty()) {
    throw std::runtime_error{difference + " after collection " + std::to_string(collections)};
  }
}

}  // namespace thunkery::test

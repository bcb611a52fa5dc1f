#include "tests/model/random_mutator.hpp"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <stdexcept>

#include "tests/model/permanent.hpp"

namespace thunkery::test {

namespace {

struct Weighted : Constructor<1, 2> {
  double weight;
  Value item;
};

bool is_value(const Field& field) { return !std::holds_alternative<RawWord>(field); }

}  // namespace

RandomMutator::RandomMutator(Mutator& mutator, Graph& graph, Choices choices, std::size_t scale,
                             const Handle<Ref<Array>>* exchange)
    : choices_{choices},
      scale_{scale},
      graph_{graph},
      mutator_{mutator},
      exchange_{exchange},
      callback_roots_{heap_, "callback", [this](RootVisitor& visit) {
                        for (Value& root : shown_) visit(root);
                      }} {
  for (std::size_t i = 0; i < range_.size(); ++i) {
    for (Value* root : {&range_[i], &shown_[i]}) {
      places_.push_back({[root] { return *root; }, [root](Value value) { *root = value; }});
    }
    Handle<>* handle = &handles_.emplace_back(heap_);
    places_.push_back(
        {[handle] { return handle->get(); }, [handle](Value value) { *handle = value; }});
  }

  places_.push_back({[this] { return stable_.get(); },
                     [this](Value value) {
                       std::exchange(stable_, StablePointer{heap_, value}).free();
                     }});
  places_.push_back({[this] { return raised_.value(); },
                     [this](Value value) {
                       raised_ = Raised{mutator_, value};
                     }});

  Field tail = Int{0};
  for (const Value link : static_chain()) {
    statics_.push_back(born(link, node_of(info_of<Two>(), {Int{1}, tail}), Placement::pinned));
    statics_.back().node()->is_static = true;
    tail = statics_.back().model;
  }
}

RandomMutator::~RandomMutator() {
  remove_handlers();
  stable_.free();
}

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
      if (exchange_ == nullptr) require_sound(heap_);
      for (Place& place : places_) {
        place.set(Value{});
        place.model = Int{0};
      }
    }
    compare_if_collected();
  }
}

void RandomMutator::collect_and_compare() {
  collect(mutator_);
  compare_if_collected();
}

void RandomMutator::step() {
  static const std::vector<std::pair<std::size_t, void (*)(RandomMutator&)>> actions{
      {250, [](RandomMutator& self) { self.keep(self.allocate_typed()); }},
      {120, [](RandomMutator& self) { self.keep(self.allocate_from_a_table()); }},
      {60, [](RandomMutator& self) { self.keep(self.allocate_blank()); }},
      {60, [](RandomMutator& self) { self.keep(self.allocate_array()); }},
      {40, [](RandomMutator& self) { self.keep(self.allocate_bytes()); }},
      {10, [](RandomMutator& self) { self.keep(self.allocate_chain()); }},
      {20, [](RandomMutator& self) { self.keep(self.any_value()); }},
      {300, [](RandomMutator& self) { self.write_one(); }},
      {60, [](RandomMutator& self) { self.write_in_bulk(); }},
      {20, [](RandomMutator& self) { self.reshape_one(); }},
      {30, [](RandomMutator& self) { self.change_pins(); }},
      {20, [](RandomMutator& self) { self.change_an_ambiguous_root(); }},
      {20,
       [](RandomMutator& self) {
         range(self.mutator_, 1, static_cast<Int>(self.below(self.scale_)));
       }},
      {6, [](RandomMutator& self) { collect(self.mutator_, Collection::minor); }},
      {2, [](RandomMutator& self) { collect(self.mutator_); }},
      {1, [](RandomMutator& self) { collect(self.mutator_, Collection::shrinking); }},
      {4,
       [](RandomMutator& self) {
         self.nest_in_roots(self.below(std::min<std::size_t>(self.scale_, 600)));
       }},
      {4, [](RandomMutator& self) { self.nest_in_frames(); }},
      {4, [](RandomMutator& self) { self.interrupt(); }},
      {80, [](RandomMutator& self) { self.keep(self.allocate_thunk()); }},
      {50, [](RandomMutator& self) { self.keep(self.allocate_selector()); }},
      {60, [](RandomMutator& self) { self.force_one(); }},
      {60, [](RandomMutator& self) { self.apply_one(); }},
      {40, [](RandomMutator& self) { self.use_a_stack(); }},
      {5, [](RandomMutator& self) { self.use_the_caf(); }},
      {50, [](RandomMutator& self) { self.use_an_ephemeron(); }},
      {20, [](RandomMutator& self) { self.watch_for_death(); }},
      {30, [](RandomMutator& self) { self.check_an_identity(); }},
      {60, [](RandomMutator& self) { self.use_the_exchange(); }},
      {5, [](RandomMutator& self) { poll(self.mutator_); }},
      {30, [](RandomMutator& self) { self.calculate(); }},
      {40, [](RandomMutator& self) { self.call_from_c(); }},
      {10, [](RandomMutator& self) { self.misuse_from_c(); }},
      {4, [](RandomMutator& self) { self.inspect_one(); }},
      {2, [](RandomMutator& self) { self.nest_in_a_mask(); }},
      {6, [](RandomMutator& self) { self.change_a_handler(); }},
      {15, [](RandomMutator& self) { self.catch_one(); }},
      {10, [](RandomMutator& self) { self.use_a_resource(); }},
  };
  std::size_t total = 0;
  for (const auto& action : actions) total += action.first;
  std::size_t roll = below(total);
  for (const auto& [weight, action] : actions) {
    if (roll < weight) return action(*this);
    roll -= weight;
  }
}

void RandomMutator::compare_if_collected() {
  const std::uint64_t collections = statistics().collections();
  if (std::exchange(compared_at_, collections) == collections) return;
  std::vector<Both> roots{ambiguous_.begin(), ambiguous_.end()};
  for (const Place& place : places_) roots.push_back({place.get(), place.model});
  for (const auto& [pin, model] : pins_) roots.push_back({pin.get(), model});
  const std::string difference = first_difference(roots);
  if (!difference.empty()) {
    throw std::runtime_error{difference + " after collection " + std::to_string(collections)};
  }
}

std::size_t RandomMutator::any_length() { return below(one_in(12) ? scale_ : 12); }

Both RandomMutator::any_value() {
  if (one_in(12)) {
    // Half of them look like addresses in the heap, but for their low bits.
    const Word bits = one_in(2) ? places_[below(places_.size())].get().bits()
                                : static_cast<Word>(choices_.bits());
    const Int number = static_cast<Int>(bits) >> immediate_shift;
    return {Value::integer(number), number};
  }
  if (one_in(20)) return statics_[below(statics_.size())];
  const Place& place = places_[below(places_.size())];
  Both both{place.get(), place.model};
  for (Both parent = both.settled();
       parent.node() != nullptr && !parent.node()->words.empty() && !one_in(3);
       parent = both.settled()) {
    const Both child = parent.child(below(parent.node()->words.size()));
    if (child.node() == nullptr) break;
    both = child;
  }
  if (both.real.is_pointer() && one_in(10))
    both.real = Value::pointer(both.real.closure(), Tag::unknown);
  return both;
}

Both RandomMutator::any_node(const std::function<bool(const Node&)>& wanted) {
  for (int attempt = 0; attempt < 20; ++attempt) {
    const Both both = any_value().settled();
    if (both.node() != nullptr && !both.node()->is_static && wanted(*both.node())) return both;
  }
  return {};
}

/// Often the bits of a real pointer, which the collector must leave alone.
RawWord RandomMutator::any_raw_word() {
  return {one_in(2) ? any_value().real.bits() : static_cast<Word>(choices_.bits())};
}

void RandomMutator::keep(const Both& both) {
  const Both value = both.settled();
  if (value.node() != nullptr && (value.real.is_immediate() ||
                                  value.real.closure()->info().header() != value.node()->header)) {
    throw std::runtime_error{"a value is not the closure that it should be"};
  }
  Place& place = places_[below(places_.size())];
  place.set(both.real);
  place.model = both.model;
}

Both RandomMutator::born(Value real, Node node, Placement placement) {
  node.holds =
      placement == Placement::pinned || (node.words.size() + 1) * word_size > detail::max_small_size
          ? 1
          : 0;
  node.address = real.address();
  return {real, &graph_.add(std::move(node))};
}

Both RandomMutator::born_fixed(Value real, std::vector<Field> words) {
  Node node = node_of(real.closure()->info(), std::move(words));
  node.is_fixed = true;
  return born(real, node);
}

Both RandomMutator::allocate_typed() {
  Both a = any_value();
  const Both b = any_value();
  switch (below(4)) {
    case 0:
      return born(make<Two>(mutator_, a.real, b.real), node_of(info_of<Two>(), {a.model, b.model}));
    case 1:
      return born(make_pinned<Cell>(mutator_, a.real), node_of(info_of<Cell>(), {a.model}),
                  Placement::pinned);
    case 2: {
      const std::array weight{static_cast<double>(below(1000)) / 8};
      Node node = node_of(info_of<Weighted>());
      append_raw(node.words, std::as_bytes(std::span{weight}));
      node.words.push_back(a.model);
      node.aligned_word = 0;
      return born(make<Weighted>(mutator_, weight[0], a.real), node);
    }
    default: {
      auto room = reserve<Cell, Double, Two>(keeping(mutator_, a.real));
      const Both cell = born(room.make<Cell>(a.real), node_of(info_of<Cell>(), {a.model}));
      return born(room.make<Two>(cell.real, a.real),
                  node_of(info_of<Two>(), {cell.model, a.model}));
    }
  }
}

Both RandomMutator::allocate_from_a_table() {
  std::size_t most = one_in(2) ? 80 : 7;
  if (one_in(30)) most = scale_;
  const std::vector<RandomShape>& shapes = random_shapes();
  const auto end = std::partition_point(shapes.begin(), shapes.end(), [&](const RandomShape& each) {
    return each.holds_value.size() <= most;
  });
  const RandomShape& shape = shapes[below(static_cast<std::size_t>(end - shapes.begin()))];
  Node node = node_of(shape.info);
  std::vector<Value> values;
  std::vector<RawWord> raw;
  for (const bool holds_value : shape.holds_value) {
    const Both field = holds_value ? any_value() : Both{{}, any_raw_word()};
    holds_value ? values.push_back(field.real) : raw.push_back(std::get<RawWord>(field.model));
    node.words.push_back(field.model);
  }
  const Placement placement = any_placement();
  return born(make_closure(mutator_, shape.info, values, std::as_bytes(std::span{raw}), placement),
              node, placement);
}

Both RandomMutator::allocate_array() {
  const Both element = any_value();
  const std::size_t length = any_length();
  const Placement placement = any_placement();
  return born(make_array(mutator_, length, element.real, placement),
              array_of(length, element.model), placement);
}

Both RandomMutator::allocate_bytes() {
  std::string text(any_length() * 3, ' ');
  for (char& byte : text) byte = static_cast<char>(choices_.bits());
  Node node = node_of(info_of<Bytes>(), {RawWord{static_cast<Word>(text.size())}});
  append_raw(node.words, std::as_bytes(std::span{text}));
  node.aligned_word = 1;
  const Placement placement = any_placement();
  return born(make_bytes(mutator_, text, placement), node, placement);
}

/// A long run of survivors, dense or thin, which fills blocks and outlasts collections.
Both RandomMutator::allocate_chain() {
  const std::size_t gap = one_in(2) ? 0 : below(4);
  const bool leftwards = one_in(2);
  Both chain = any_value();
  for (std::size_t links = below(scale_); links > 0; --links) {
    range(mutator_, 1, static_cast<Int>(gap), chain.real);
    Both other = one_in(50) ? any_value() : Both{};
    if (leftwards) std::swap(chain, other);
    chain = born(make<Two>(mutator_, other.real, chain.real),
                 node_of(info_of<Two>(), {other.model, chain.model}));
  }
  return chain;
}

void RandomMutator::write_one() {
  const Both target =
      any_node([](const Node& node) { return !node.words.empty() && !node.is_fixed; });
  if (target.node() == nullptr) return;
  const std::size_t word = below(target.node()->words.size());
  if (!is_value(target.node()->words[word])) return;
  const Both value = any_value();
  store_slot(mutator_, target.real, target.slot(word), value.real);
  target.node()->words[word] = value.model;
}

void RandomMutator::write_in_bulk() {
  const auto is_array = [](const Node& node) { return node.is_array; };
  const Both target = any_node(is_array);
  const Both source = any_node(is_array);
  if (target.node() == nullptr || source.node() == nullptr) return;
  const auto to = target.real.as<Array>();
  const auto from = source.real.as<Array>();
  const std::size_t count = below(std::min(to->size(), from->size()) + 1);
  const std::size_t to_start = below(to->size() - count + 1);
  const std::size_t from_start = below(from->size() - count + 1);

  std::vector<Field> written{source.node()->words.data() + 1 + from_start,
                             source.node()->words.data() + 1 + from_start + count};
  if (one_in(2)) {
    copy(mutator_, to, to_start, from->elements().subspan(from_start, count));
  } else {
    const Both value = any_value();
    fill(mutator_, to, to_start, count, value.real);
    written.assign(count, value.model);
  }
  std::copy(written.begin(), written.end(), target.node()->words.data() + 1 + to_start);
}

void RandomMutator::change_pins() {
  if (pins_.size() > below(8)) {
    --std::get<Node*>(pins_.front().second)->holds;
    pins_.pop_front();
    return;
  }
  const Both both = any_node([](const Node& /*node*/) { return true; });
  if (both.node() == nullptr) return;
  pins_.emplace_back(Pin{heap_, both.real}, both.model);
  ++both.node()->holds;
  both.node()->address = both.real.address();
}

void RandomMutator::change_an_ambiguous_root() {
  const std::size_t index = below(ambiguous_.size());
  if (Node* node = std::exchange(ambiguous_[index], {}).node())
    return static_cast<void>(--node->holds);
  const Both both = any_node([](const Node& /*node*/) { return true; });
  if (both.node() == nullptr) return;
  ambiguous_[index] = both;
  ambiguous_words_[index] = static_cast<Word>(
      both.real.address() + below(both.real.closure()->size_in_words() * word_size));
  ++both.node()->holds;
  both.node()->address = both.real.address();
}

void RandomMutator::nest_in_roots(std::size_t depth) {
  if (depth == 0) return run_nested();
  const Both initial = any_value();
  Root root{mutator_, initial.real};
  places_.push_back(
      {[&] { return root.get(); }, [&](Value value) { root = value; }, initial.model});
  const absl::Cleanup forget = [&] { places_.pop_back(); };
  nest_in_roots(depth - 1);
}

void RandomMutator::run_nested() {
  if (nesting_ == 2) return;
  ++nesting_;
  const absl::Cleanup leave = [&] { --nesting_; };
  run(static_cast<int>(below(200)));
}

}  // namespace thunkery::test

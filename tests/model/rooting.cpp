// The random mutator's precise roots.
#include "tests/model/api.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

void RandomMutator::register_places() {
  for (Value& root : external_)
    places_.push_back({[&root] { return root; }, [&root](Value value) { root = value; }});
  const auto pair = [this](std::size_t index) {
    return std::span{external_}.subspan(2 * index, 2);
  };
  const auto show = [shown = pair(1)](RootVisitor& visit) {
    for (Value& root : shown) visit(root);
  };
  const auto show_from_c = [](thk_visitor* visitor, void* shown) {
    thk_visit(visitor, static_cast<thk_value*>(shown), 2);
  };
  external_roots_ = {
      std::make_shared<ExternalRoots>(heap_, "range", pair(0)),
      std::make_shared<ExternalRoots>(heap_, "callback", show),
      owned(thk_roots_create(c_heap_, "C range", c_values(pair(2).data()), 2), thk_roots_destroy),
      owned(thk_roots_create_callback(c_heap_, "C callback", show_from_c, pair(3).data()),
            thk_roots_destroy)};

  for (int i = 0; i < 2; ++i) {
    const auto handle = std::make_shared<Handle<>>(heap_);
    places_.push_back(
        {[handle] { return handle->get(); }, [handle](Value value) { *handle = value; }});
    const auto c_handle = owned(thk_handle_create(c_heap_, Value{}), thk_handle_destroy);
    places_.push_back({[c_handle] { return thk_handle_get(c_handle.get()); },
                       [c_handle](Value value) { thk_handle_set(c_handle.get(), value); }});
  }

  places_.push_back({[this] { return raised_.value(); },
                     [this](Value value) {
                       raised_ = Raised{mutator_, value};
                     }});
  places_.push_back({[this] { return api().get_stable(stable_); },
                     [this](Value value) {
                       void* const fresh = api().make_stable(value);
                       api().free_stable(std::exchange(stable_, fresh));
                     }});
  // Last, since only the destructor frees it.
  stable_ = api().make_stable(Value{});
}

void RandomMutator::change_pins() {
  if (pins_.size() > below(8)) {
    --pins_.front().second.node()->holds;
    pins_.pop_front();
    return;
  }
  const Both both = any_node();
  if (both.node() == nullptr) return;
  pins_.emplace_back(api().pin(both.real), both);
  both.hold();
}

void RandomMutator::nest_in_roots(std::size_t depth) {
  if (depth == 0) return run_nested();
  const Both initial = any_value();
  if (!in_c()) {
    Root root{mutator_, initial.real};
    return nest_in_a_root(
        {[&] { return root.get(); }, [&](Value value) { root = value; }, initial.model}, depth);
  }
  const thk_root root = thk_root_push(c_mutator_, initial.real);
  unless_failed(root.frame != 0);
  const absl::Cleanup pop = [&] { thk_root_pop(c_mutator_, root); };
  nest_in_a_root({[&] { return thk_root_get(root); },
                  [&](Value value) { thk_root_set(c_mutator_, root, value); }, initial.model},
                 depth);
}

void RandomMutator::nest_in_a_root(Place place, std::size_t depth) {
  places_.push_back(std::move(place));
  const absl::Cleanup forget = [&] { places_.pop_back(); };
  nest_in_roots(depth - 1);
}

/// As C code does after a longjmp.
void RandomMutator::unwind_roots() {
  const Both outer = any_value();
  const Root kept{mutator_, outer.real};
  const thk_mark mark = thk_mark_roots(c_mutator_);
  {
    Both inner = any_value();
    thk_kept keeping{};
    const absl::Cleanup unwind = [&] { thk_unwind_to(c_mutator_, mark); };
    thk_begin_keeping(c_mutator_, &keeping, c_values(&inner.real), 1);
    for (std::size_t count = below(scale_); count > 0; --count)
      unless_failed(thk_root_push(c_mutator_, inner.real).frame != 0);
    stir();
    keep(inner);
  }
  const thk_mark now = thk_mark_roots(c_mutator_);
  require(now.sp == mark.sp && now.kept == mark.kept, "a root outlasted its unwinding");
  keep({kept, outer.model});
}

}  // namespace thunkery::test

#include "verify/paths.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "closures/caf.hpp"
#include "closures/registry.hpp"
#include "closures/static_references.hpp"
#include "thunkery/inspect.hpp"
#include "verify/inspection.hpp"
#include "verify/readable.hpp"
#include "verify/roots.hpp"
#include "verify/stacks.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace verifier {

PathFinder::PathFinder(const gc::HeapCore& heap, const ClosureIndex& index, const Value* ignored)
    : heap_{heap}, index_{index} {
  for_each_stack(heap, [&](const gc::StackCore& stack) { unvisited_stacks_.insert(&stack); });
  heap.world.for_each([&](gc::MutatorCore& mutator) {
    const Edge edge = root(absl::StrFormat("the stack of thread %d", mutator.thread_id()));
    mutator.machine().for_each_in_use([&](const gc::StackCore& stack, Code* code) {
      reach_frames(&stack, edge);
      reach(stack.closure, edge);
      if (code != nullptr) reach_srt(code, root("the SRT of running code"));
    });
  });
  for_each_root(heap, [&](const Owner& owner, const Value& slot, Seen /*seen*/) {
    if (&slot != ignored && !reached_.contains(slot.address())) reach(slot, root(describe(owner)));
  });
  static_references().visit_roots(
      [&](const Value& slot) { reach(slot, root("a stable pointer to a static")); });
}

// These come last, since one may be only a stale word, or the very value that is being asked about.
bool PathFinder::reach_ambiguous_roots() {
  const Edge edge = root(std::string{ambiguous_roots_name});
  for (const Value closure : heap_.ambiguous_roots.closures()) reach(closure, edge);
  return !pending_.empty();
}

PathFinder::Edge PathFinder::root(std::string name) {
  roots_.push_back(std::move(name));
  return {nullptr, roots_.size() - 1};
}

void PathFinder::reach(Value value, Edge edge) {
  if (value.is_immediate()) return;
  if (const Closure* closure = index_.closure_at(value)) return reach(*closure, edge);
  if (registered_statics().contains(value.address()) &&
      readable_closure(value.address()) != nullptr) {
    return reach(*value.closure(), edge);
  }
  // It may be the closure with a bad header that a report is about.
  reached_.try_emplace(value.address(), edge);
}

void PathFinder::reach(const Closure& closure, Edge edge) {
  if (reached_.try_emplace(address_of(&closure), edge).second) pending_.push_back(&closure);
}

void PathFinder::reach_frames(const void* stack, Edge edge) {
  if (unvisited_stacks_.erase(stack) == 0) return;
  Findings already_reported;
  for_each_sound_frame(
      *static_cast<const gc::StackCore*>(stack), already_reported,
      [&](const Closure& frame, const gc::StackSegment& /*segment*/) { reach(frame, edge); });
}

void PathFinder::reach_srt(Code* code, Edge edge) {
  for (std::vector<Code*> pending{code}; !pending.empty();) {
    Code* next = pending.back();
    pending.pop_back();
    if (!visited_code_.insert(next).second) continue;
    static_references().visit_tables_of(next, [&](const Srt& table) {
      for (const Value* slot : table.statics()) reach(*slot, edge);
      pending.insert(pending.end(), table.other_code().begin(), table.other_code().end());
    });
  }
}

void PathFinder::expand(const Closure& closure) {
  const Address address = address_of(&closure);
  if (const auto woken = waiting_.extract(address)) {
    for (const Closure* ephemeron : woken.mapped()) {
      reach(gc::EphemeronView{address_of(ephemeron)}.value(), {ephemeron, Edge::ephemeron_value});
    }
  }
  if (closure.info() == info_of<Caf>()) {
    const std::size_t index = detail::payload_of<Caf>(address).index;
    const auto entries = heap_.cafs.entries();
    if (index < entries.size() && entries[index].is_entered)
      return reach(entries[index].value, {&closure, Edge::caf_value});
  }

  closure.for_each_slot([&](const Value& slot) {
    reach(slot, {&closure, static_cast<std::size_t>(&slot - closure.fields())});
  });
  const Kind kind = closure.info()->kind;
  const Value state = is_thunk(kind) ? closure.fields()[0] : detail::unevaluated;
  if ((has_code(kind) || kind == Kind::frame) && detail::is_unevaluated(state)) {
    reach_srt(closure.info().entry(), {&closure, Edge::srt});
  } else if (is_thunk(kind)) {
    reach_frames(gc::StackCore::address_in(state), {&closure, Edge::frames});
  } else if (kind == Kind::stack) {
    reach_frames(detail::payload_of<Stack>(address).core, {&closure, Edge::frames});
  } else if (const gc::EphemeronView ephemeron{address};
             kind == Kind::ephemeron && !ephemeron.is_empty()) {
    const gc::Finalizer* finalizer = ephemeron.finalizer();
    const bool is_due = finalizer != nullptr && finalizer->is_due;
    if (is_due) reach(ephemeron.key(), {&closure, 0});
    const Value key = ephemeron.key();
    if (index_.closure_at(key) == nullptr || reached_.contains(key.address())) {
      return reach(ephemeron.value(), {&closure, Edge::ephemeron_value});
    }
    waiting_[key.address()].push_back(&closure);
  }
}

std::string PathFinder::text_of(Edge edge) const {
  if (edge.from == nullptr) return roots_[edge.index];
  const std::string from = describe(*edge.from);
  switch (edge.index) {
    case Edge::frames:
      return "the frames of " + from;
    case Edge::ephemeron_value:
      return "the value of " + from + ", whose key is alive";
    case Edge::caf_value:
      return "the value of " + from;
    case Edge::srt:
      return "the SRT of " + from;
    default:
      return absl::StrFormat("field %d of %s", edge.index, from);
  }
}

std::vector<std::string> PathFinder::path_to(Address address) {
  for (; !reached_.contains(address); pending_.pop_front()) {
    if (pending_.empty() && !reach_ambiguous_roots()) return {};
    expand(*pending_.front());
  }
  std::vector<Edge> edges{reached_.at(address)};
  while (edges.back().from != nullptr) edges.push_back(reached_.at(address_of(edges.back().from)));
  std::reverse(edges.begin(), edges.end());

  constexpr std::size_t at_each_end = 5;
  std::vector<std::string> path;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (i == at_each_end && edges.size() > 2 * at_each_end + 1) {
      path.push_back(absl::StrFormat("... %d more", edges.size() - 2 * at_each_end));
      i = edges.size() - at_each_end;
    }
    path.push_back(text_of(edges[i]));
  }
  return path;
}

}  // namespace verifier

std::vector<std::string> retaining_path(Heap& heap, Value value) {
  if (value.is_immediate()) return {};
  gc::Attachment* self = verifier::inside_attachment(heap.core());
  std::optional<detail::KeepAlive> keep;
  if (self != nullptr) keep.emplace(self->registers, std::span{&value, 1});
  const verifier::Inspection inspection{heap.core()};
  heap.core().publish();
  verifier::Findings unreported;
  const verifier::ClosureIndex index{heap.core(), unreported};
  return value.is_pointer()
             ? verifier::PathFinder{heap.core(), index, &value}.path_to(value.address())
             : std::vector<std::string>{};
}

}  // namespace thunkery::inline THUNKERY_VARIANT

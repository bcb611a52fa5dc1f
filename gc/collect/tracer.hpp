// The tracing loop: the one piece of code that copies and marks.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstring>
#include <thread>

#include "closures/shape.hpp"
#include "gc/collect/block_marker.hpp"
#include "gc/collect/discoveries.hpp"
#include "gc/collect/frontier.hpp"
#include "gc/collect/shortcut.hpp"
#include "gc/collect/team.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/spaces/generations.hpp"
#include "gc/spaces/large_closures.hpp"
#include "gc/threads/spin.hpp"
#include "gc/threads/work_list.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// For the loop that most of the work goes through. It follows no statics either.
struct NoCheck {
  void operator()(const Value& /*slot*/) const {}
};

/// For a worker of a Team. It leaves selectors, and survivors that find no to-space, to the thread
/// that leads, so the state of a block never changes under it.
struct InTeam : NoCheck {};

struct ToSpace {
  BumpAllocator& ageing;
  BumpAllocator& promotion;
};

/// Follows slots into condemned blocks. Each block's state says whether its closures are copied
/// or marked where they are, and which generation they will be in.
///
/// The unit of work is a cluster: a closure and all that it reaches without leaving its block.
/// Inside one there are no lookups and few cache misses, and copies stay together. An edge to
/// another block waits in the Frontier.
///
/// A pointer with no tag may be to a thunk that has its value, and is then replaced by that.
///
/// `Check` is called on each slot before it is followed. Nothing here recurses or can fail.
template <class Check>
class Tracer {
 public:
  /// With a team that it is not in, it leads: it traces the roots' own clusters, and hands the
  /// team the slots that lie in the heap.
  Tracer(const TracingContext& context, WorkList& work, ToSpace to_space, Team* team, Check check)
      : remembered_{context.generations.remembered},
        to_space_{to_space},
        work_{work},
        found_{context.found},
        team_{team},
        ceiling_{context.ceiling},
        check_{check},
        shortcut_{context.collection, check},
        frontier_{work} {}

  /// Traces from a slot, by the next flush(). Returns whether its closure will be young.
  [[gnu::always_inline]] bool add_root(Value& slot) {
    const BlockState state = prepare(slot);
    if (has(state, BlockState::condemned)) {
      frontier_.enqueue(slot);
      if (frontier_.queued() == queue_size) drain(low_water);
    }
    return has(state, BlockState::young);
  }

  /// The same for slots that lie in a block, which are remembered if they will need to be.
  [[gnu::noinline]] void add_heap_roots(SlotGroup slots) {
    std::uint64_t young = 0;
    for_each_bit(slots.members, [&](std::size_t i) {
      const BlockState state = prepare(slots.first[i]);
      frontier_.push_if(has(state, BlockState::condemned), slots.first[i]);
      young |= std::uint64_t{has(state, BlockState::young) ? 1U : 0U} << i;
    });
    if (has(state_of(address_of(slots.first)), BlockState::old))
      remembered_.add({slots.first, young});
    if (team_ != nullptr) {
      if (frontier_.listed() >= team_batch_size) hand_to_team();
    } else if (frontier_.listed() >= queue_size - low_water) {
      frontier_.refill();
      drain(low_water);
    }
  }
  void add_heap_roots(std::span<Value> slots) {
    for_each_group(slots, [&](SlotGroup group) { add_heap_roots(group); });
  }

  /// For a closure in a block that is being marked, given with a tag even if it is a thunk.
  void add_ambiguous_root(Value& closure) {
    Value thunk = Value::pointer(closure.closure(), Tag::unknown);
    // A selector must have been tried before it is traced, and a blackhole needs its frames.
    if (is_thunk(closure.closure()->info()->kind)) shorten(thunk);
    add_root(closure);
  }

  /// Brings every root so far up to date.
  void flush() {
    if (team_ == nullptr) frontier_.refill();
    drain(0);
  }

  /// Traces all that is left.
  void finish() {
    while (true) {
      flush();
      if (frontier_.listed() != 0) hand_to_team();
      if (const Block* block = left_.large.pop_front()) {
        scan_large(large_closure_in(*block));
      } else if (std::exchange(left_.spilled, false)) {
        // The team would only spill them again.
        team_ = nullptr;
        remembered_.drain([&](SlotGroup slots) { add_heap_roots(slots); });
      } else {
        return;
      }
    }
  }

  /// For a worker: traces from the first `count` slots of its work list.
  Team::Leftovers& trace_batch(std::size_t count) {
    frontier_.set_listed(count);
    effort_at_last_share_ = 0;
    frontier_.refill();
    drain(0);
    return left_;
  }

  [[nodiscard]] std::uint64_t selectors_evaluated() const {
    return shortcut_.selectors_evaluated();
  }
  /// What it has copied or marked so far. Only a tracer with a check counts that.
  [[nodiscard]] std::size_t traced_bytes() const { return traced_words_ * word_size; }

 private:
  static constexpr bool notes_statics = !std::same_as<Check, NoCheck>;
  static constexpr bool is_in_team = std::same_as<Check, InTeam>;
  static constexpr bool measures = notes_statics && !is_in_team;
  static constexpr std::size_t team_batch_size = WorkList::soft_capacity / 2;
  static constexpr std::size_t queue_size = Frontier<is_in_team>::queue_size;
  static constexpr std::size_t low_water = Frontier<is_in_team>::low_water;

  /// Returns the state of the block that a root will end up pointing into.
  [[gnu::always_inline]] BlockState prepare(Value& slot) {
    if (slot.is_immediate()) return BlockState::no_closures;
    BlockState state = state_of(slot.bits());
    if (!slot.is_evaluated() && has(state, BlockState::condemned)) [[unlikely]] {
      shorten(slot);
      if (slot.is_immediate()) return BlockState::no_closures;
      state = state_of(slot.bits());
    }
    note_if_static(slot, state);
    return state;
  }

  void scan_large(const Closure& closure) {
    if constexpr (measures) traced_words_ += closure.size_in_words();
    if (found_.wants(closure.info()->kind)) found_.note(closure);
    if (closure.info()->layout == Layout::values) {
      add_heap_roots(std::span{closure.fields(), closure.length()});
    } else {
      closure.for_each_slot([&](Value& slot) { add_heap_roots(SlotGroup::of(slot)); });
    }
  }

  [[gnu::noinline]] void hand_to_team() {
    team_->trace(work_, frontier_.listed(), left_);
    frontier_.set_listed(0);
  }

  /// Works until at most `keep` slots are queued, and the work list is empty or is the team's.
  [[gnu::noinline]] void drain(std::size_t keep) {
    while (frontier_.queued() > keep) {
      Value& slot = frontier_.dequeue();
      const std::size_t listed_before = frontier_.listed();
      const BlockState state = state_of_target(slot);
      if constexpr (is_in_team) {
        trace_cluster_locked(slot, state);
      } else if (has(state, BlockState::condemned)) {
        const Address origin = slot.bits();
        if (const std::size_t copied = trace_cluster(slot, state)) {
          std::uint16_t& total = chunk_entry(origin)->copied_words[block_in_chunk(origin)];
          total = static_cast<std::uint16_t>(total + copied);
        }
      }
      // The edge found last is a list's way onward. Taking it last keeps the work list short.
      if (const auto found = frontier_.list().subspan(listed_before); found.size() > 1)
        std::reverse(found.begin(), found.end());
      if (is_in_team && team_->is_hungry()) [[unlikely]] {
        share();
      }
      if (frontier_.listed() == 0) continue;
      if (!is_in_team && team_ != nullptr) {
        if (frontier_.listed() >= team_batch_size) hand_to_team();
        continue;
      }
      if (frontier_.listed() > WorkList::soft_capacity) [[unlikely]] {
        spill();
      }
      if (frontier_.queued() <= low_water) frontier_.refill();
    }
  }

  /// If another worker is in the block, the slot goes to the back of the queue.
  [[gnu::always_inline]] void trace_cluster_locked(Value& slot, BlockState state) {
    const std::atomic_ref lock{block_of(slot.bits()).team_word};
    std::uint32_t word = lock.load(std::memory_order_relaxed) & ~1U;
    if (!lock.compare_exchange_weak(word, word + 1, std::memory_order_acquire,
                                    std::memory_order_relaxed)) [[unlikely]] {
      frontier_.requeue(slot);
      // Its holder may have lost its processor.
      ++refusals_ % 1024 == 0 ? std::this_thread::yield() : relax();
      return;
    }
    lock.store(word + static_cast<std::uint32_t>(2 * trace_cluster(slot, state)),
               std::memory_order_release);
  }

  /// Returns how many words it copied.
  [[gnu::always_inline]] std::size_t trace_cluster(Value& first, BlockState state) {
    const bool marks = has(state, BlockState::mark);
    const std::size_t copied = marks ? 0 : evacuate_cluster(first, state);
    const std::size_t closures = marks ? mark_cluster(first, state) : copied / 4;
    frontier_.learn(closures);
    if constexpr (is_in_team) left_.effort += closures;
    return copied;
  }

  /// Offers half of its slots, if they are many or if clusters have been long. A list with a few
  /// small things hanging off it is quicker to trace alone.
  [[gnu::noinline]] void share() {
    const std::size_t half = (frontier_.listed() + frontier_.queued()) / 2;
    if (half == 0 || (half < 8 && left_.effort - effort_at_last_share_ < 1024)) return;
    effort_at_last_share_ = left_.effort;
    while (frontier_.listed() < half) frontier_.list_last_queued();
    frontier_.drop_oldest(team_->offer(frontier_.list().first(half)));
  }

  /// Calls `within(Value&)` on the closure's slots that point into the block of `origin`, and
  /// lists those that point into other condemned blocks.
  [[gnu::always_inline]] void scan(const Closure& closure, auto shape, Address origin,
                                   BlockState own, auto within) {
    const auto visit = [&](Value & slot) __attribute__((always_inline)) {
      const Value target = slot;
      if (target.is_immediate()) return;
      if ((target.bits() ^ origin) < block_size) [[likely]] {
        return within(slot);
      }
      leave_block(slot, own);
    };
    if constexpr (measures) traced_words_ += shape.words;
    if constexpr (notes_statics || std::same_as<decltype(shape), AnyShape>) {
      if (found_.wants(closure.info()->kind)) note(closure);
    }
    shape.for_each_slot(closure, visit);
  }

  /// For a pointer out of the block in hand, from a closure that will be in generation `own`.
  [[gnu::always_inline]] void leave_block(Value& slot, BlockState own) {
    const BlockState state = state_of(slot.bits());
    if (has(state, BlockState::young) && !has(own, BlockState::young)) remember(slot);
    if (has(state, BlockState::condemned)) {
      frontier_.push(slot);
    } else {
      note_if_static(slot, state);
    }
  }

  [[gnu::always_inline]] void note_if_static(Value value, BlockState state) {
    if (notes_statics && state == BlockState::no_closures && found_.statics.is_active())
        [[unlikely]] {
      note_static(value);
    }
  }
  [[gnu::noinline]] void note_static(Value value) { found_.statics.note_static(value); }

  /// Statics have a lock of their own.
  [[nodiscard]] std::unique_lock<std::mutex> lock_discoveries() const {
    return is_in_team ? std::unique_lock{team_->discoveries_mutex()}
                      : std::unique_lock<std::mutex>{};
  }

  [[gnu::noinline]] void note(const Closure& closure) {
    if (has_code(closure.info()->kind)) return found_.note(closure);
    if (is_in_team && closure.info()->kind == Kind::ephemeron) {
      return left_.ephemerons.push(EphemeronView{address_of(&closure)});
    }
    const auto lock = lock_discoveries();
    found_.note(closure);
  }

  void note_if_blackhole(Value thunk) {
    const Value state = detail::thunk_state(thunk.bits());
    if (!detail::is_blackhole(state)) return;
    StackCore& owner = StackCore::owner_of(state);
    if (owner.status() == StackCore::Status::running) return;
    const auto lock = lock_discoveries();
    found_.stacks.want(owner);
  }

  /// Points a slot that has no tag at what it stands for.
  [[gnu::noinline]] void shorten(Value& slot) {
    slot = shortcut_(slot);
    if (!slot.is_evaluated()) note_if_blackhole(slot);
  }

  /// The same for a worker, which may read only the block that it has locked. False if the slot
  /// has been set aside.
  bool shorten_in_block(Value& slot) {
    const Address origin = slot.bits();
    while (!slot.is_evaluated() && (slot.bits() ^ origin) < block_size &&
           !slot.closure()->is_forwarded()) {
      if (shortcut_.is_untried_selector(slot)) {
        set_aside(slot);
        return false;
      }
      if (!is_thunk(slot.closure()->info()->kind)) {
        slot = slot.closure()->value();
      } else if (const Value state = detail::thunk_state(slot.bits());
                 detail::is_indirection(state)) {
        slot = state;
      } else {
        note_if_blackhole(slot);
        break;
      }
    }
    return true;
  }

  /// The remembered set can hold any slot of the heap, and finish() comes back for them.
  void set_aside(const Value& slot) {
    remember(slot);
    left_.spilled = true;
  }

  /// The same in a cluster, for a closure that has not moved. False if the slot has been dealt
  /// with, because it no longer points into the block. A root, shortened already, never changes.
  [[gnu::noinline]] bool shorten_within(Value& slot) {
    const Address origin = slot.bits();
    if constexpr (is_in_team) {
      if (!shorten_in_block(slot)) return false;
    } else {
      shorten(slot);
    }
    if (slot.is_immediate()) return false;
    if ((slot.bits() ^ origin) < block_size) {
      check_(slot);
      return true;
    }
    leave_block(slot, state_of(address_of(&slot)));
    return false;
  }

  /// Returns how many words it copied.
  [[gnu::always_inline]] std::size_t evacuate_cluster(Value& first, BlockState state) {
    const Address origin = first.bits();
    BumpAllocator& to_space =
        has(state, BlockState::young) ? to_space_.ageing : to_space_.promotion;
    TopCachedStack<Value*> cluster{work_.cluster_slots.data()};
    cluster.push(&first);
    std::size_t copied_words = 0;
    do {
      Value& slot = *cluster.pop();
      check_(slot);
      if (!slot.is_evaluated() && !slot.closure()->is_forwarded() && !shorten_within(slot))
          [[unlikely]] {
        continue;
      }
      Closure& closure = *slot.closure();

      if (closure.is_forwarded()) {
        follow_forwarding(slot);
        continue;
      }
      const Alignment alignment = closure.info()->alignment;
      const Tag tag = closure.info()->tag;
      const auto copy_and_scan = [&](auto shape) __attribute__((always_inline)) {
        auto* copy =
            pointer_to<Closure>(to_space.allocate_closure(shape.words, alignment, ceiling_));
        if (copy == nullptr) [[unlikely]] {
          return false;
        }
        std::memcpy(static_cast<void*>(copy), &closure, shape.words * word_size);
        closure.forward_to(copy);
        slot = Value::pointer(copy, tag);
        copied_words += shape.words;
        scan(*copy, shape, origin, state, [&](Value& inner) { cluster.push(&inner); });
        return true;
      };
      if (!with_shape(closure, copy_and_scan)) [[unlikely]] {
        give_up_evacuating(slot, cluster);
        break;
      }
    } while (!cluster.empty());
    return copied_words;
  }

  /// With no to-space left, the rest of the block's closures are marked in place. It then has
  /// both states, and is the only kind of marked block that holds forwarding addresses.
  [[gnu::noinline]] void give_up_evacuating(Value& slot, TopCachedStack<Value*> cluster) {
    if constexpr (is_in_team) {
      for (set_aside(slot); !cluster.empty();) set_aside(*cluster.pop());
      return;
    }
    const Block& block = block_of(slot.bits());
    block.set_state(block.state() | BlockState::mark);
    block.occupied().clear();
    // This one may be a root, which must not be spilled. Its cluster has just left the queue.
    frontier_.enqueue(slot);
    while (!cluster.empty()) frontier_.push(*cluster.pop());
  }

  /// Returns how many closures it looked at.
  [[gnu::always_inline]] std::size_t mark_cluster(Value& first, BlockState state) {
    const Address origin = first.bits();
    BlockMarker marker{BlockBitmap{
        &chunk_entry(origin)->occupied[word_in_chunk(origin / block_size * block_size) / 64]}};
    const bool ascends = has(state, BlockState::parents_first);
    TopCachedStack<const Closure*> cluster{work_.cluster_closures.data()};
    const auto reach = [&](Value & slot) __attribute__((always_inline)) {
      check_(slot);
      if (!slot.is_evaluated() && !slot.closure()->is_forwarded() && !shorten_within(slot))
          [[unlikely]] {
        return;
      }
      if (has(state, BlockState::evacuate) && slot.closure()->is_forwarded()) [[unlikely]] {
        return follow_forwarding(slot);
      }
      // The nearer child goes first, so that a tree is read straight through, as it was written.
      const bool is_further = !cluster.empty() && (slot.closure() > cluster.top()) == ascends;
      is_further ? cluster.push_second(slot.closure()) : cluster.push(slot.closure());
    };
    reach(first);
    const Address step = ascends ? cache_line : -cache_line;
    std::size_t visited = 0;
    for (; !cluster.empty(); ++visited) {
      // A long cluster is a dense one, and mostly runs on from where it was entered.
      if (visited >= 4) __builtin_prefetch(pointer_to<void>(origin + visited * step));
      const Closure& closure = *cluster.pop();
      const std::size_t word = word_in_block(address_of(&closure));
      if (marker.was_marked(word)) continue;
      const auto mark_and_scan = [&](auto shape) __attribute__((always_inline)) {
        if (shape.words <= 64 ? marker.try_mark(word, shape.words)
                              : mark_long(closure, shape.words)) {
          scan(closure, shape, origin, state, reach);
        }
      };
      with_shape(closure, mark_and_scan);
    }
    return visited;
  }

  /// False if the closure is large: those are scanned later, a few slots at a time.
  [[gnu::noinline]] bool mark_long(const Closure& closure, std::size_t words) {
    Block& block = block_of(address_of(&closure));
    const std::size_t first = word_in_block(address_of(&closure));
    block.occupied().set({first, std::min(first + words, words_per_block)});
    if (block.use == BlockUse::large) left_.large.push_back(block);
    return block.use != BlockUse::large;
  }

  [[gnu::noinline]] void remember(const Value& slot) {
    is_in_team ? remembered_.add_atomically(slot) : remembered_.add(slot);
  }

  [[gnu::noinline]] void spill() {
    const std::size_t count = frontier_.listed() - WorkList::soft_capacity / 2;
    for (const Value* slot : frontier_.list().first(count)) set_aside(*slot);
    frontier_.drop_oldest(count);
  }

  [[gnu::always_inline]] static void follow_forwarding(Value& slot) {
    const Closure* copy = slot.closure()->forwarded();
    slot = slot.tag() == Tag::unknown ? copy->value() : Value::pointer(copy, slot.tag());
  }

  RememberedSet& remembered_;
  ToSpace to_space_;
  WorkList& work_;
  Discoveries& found_;
  Team* team_;
  Ceiling ceiling_;
  [[no_unique_address]] Check check_;
  Shortcut<Check> shortcut_;
  Frontier<is_in_team> frontier_;
  Team::Leftovers left_;
  std::size_t traced_words_ = 0;
  std::size_t effort_at_last_share_ = 0;
  /// Of a worker's attempts to lock a block.
  std::size_t refusals_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

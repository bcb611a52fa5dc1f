// The tracing loop: the one piece of code that copies and marks.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstring>

#include "closures/shape.hpp"
#include "gc/collect/discoveries.hpp"
#include "gc/collect/shortcut.hpp"
#include "gc/collect/work_list.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/spaces/generations.hpp"
#include "thunkery/detail/claim.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// For the loop that most of the work goes through. It follows no statics either.
struct NoCheck {
  void operator()(const Value& /*slot*/) const {}
};

/// Follows slots into condemned blocks. Each block's state says whether its closures are copied
/// or marked where they are, and which generation they will be in.
///
/// The unit of work is a cluster: a closure and all that it reaches without leaving its block.
/// Inside one there are no lookups and few cache misses, and copies stay together. An edge to
/// another block is prefetched and then waits its turn in a queue, so that many misses overlap.
///
/// A pointer with no tag may be to a thunk that has its value, and is then replaced by that.
///
/// `Check` is called on each slot before it is followed. Nothing here recurses or can fail.
template <class Check>
class Tracer {
 public:
  Tracer(Generations& generations, WorkList& work, Discoveries& found, Ceiling ceiling,
         std::uint64_t collection, Check check)
      : generations_{generations},
        work_{work},
        found_{found},
        ceiling_{ceiling},
        check_{check},
        shortcut_{collection, check},
        top_{bottom()} {}

  /// Traces from a slot, by the next flush(). Returns whether its closure will be young.
  [[gnu::always_inline]] bool add_root(Value& slot) {
    if (slot.is_immediate()) return false;
    BlockState state = state_of(slot.bits());
    // Now, because the answer is about the closure that the slot will end up pointing to.
    if (!slot.is_evaluated() && has(state, BlockState::condemned)) [[unlikely]] {
      shorten(slot);
      if (slot.is_immediate()) return false;
      state = state_of(slot.bits());
    }
    if (has(state, BlockState::condemned)) {
      enqueue(slot);
      if (queued() == queue_size) drain(queue_size - batch_size);
    } else {
      note_if_static(slot, state);
    }
    return has(state, BlockState::young);
  }

  /// The same for a slot that lies in a block, which is remembered if it will need to be.
  [[gnu::always_inline]] void add_heap_root(Value& slot) {
    if (add_root(slot) && has(state_of(address_of(&slot)), BlockState::old)) {
      generations_.remembered.add(slot);
    }
  }

  /// Brings every root so far up to date.
  void flush() { drain(0); }

  /// Traces all that is left.
  void finish() {
    for (flush(); spilled_ || !large_.empty(); flush()) {
      if (const Block* block = large_.pop_front()) {
        const Closure& closure = large_closure_in(*block);
        if (found_.wants(closure.info()->kind)) found_.note(closure);
        closure.for_each_slot([&](Value& slot) { add_heap_root(slot); });
      } else {
        spilled_ = false;
        generations_.remembered.drain([&](Value& slot) { add_heap_root(slot); });
      }
    }
  }

  [[nodiscard]] std::uint64_t selectors_evaluated() const {
    return shortcut_.selectors_evaluated();
  }

 private:
  static constexpr bool is_careful = !std::same_as<Check, NoCheck>;
  static constexpr std::size_t queue_size = 64;
  /// The queue is topped up this many at a time. A prefetch waits for its address to be
  /// translated, and only those that are close together wait at once.
  static constexpr std::size_t batch_size = 32;
  static constexpr Address cache_line = 64;

  [[nodiscard]] Value** bottom() const { return work_.between_blocks.data(); }
  [[nodiscard]] std::size_t queued() const { return queue_in_ - queue_out_; }

  /// Works until the work list is empty and at most `keep` slots are queued.
  [[gnu::noinline]] void drain(std::size_t keep) {
    while (queued() > keep) {
      Value& slot = *queue_[queue_out_++ % queue_size];
      Value** const first_new = top_;
      // A slot that was listed twice may point to a copy by its second turn, and is then neither.
      const BlockState state = state_of(slot.bits());
      if (has(state, BlockState::mark)) {
        mark_cluster(slot, state);
      } else if (has(state, BlockState::evacuate)) {
        evacuate_cluster(slot, state);
      }
      if (top_ == bottom()) continue;
      // The edge found last is a list's way onward. Taking it last keeps the work list short.
      std::reverse(first_new, top_);
      if (top_ > bottom() + WorkList::soft_capacity) [[unlikely]] {
        spill();
      }
      if (queued() > queue_size - batch_size) continue;
      while (top_ != bottom() && queued() < queue_size) enqueue(**--top_);
    }
  }

  /// Prefetches a line and a half from the closure towards its children, and its mark.
  [[gnu::always_inline]] void enqueue(Value& slot) {
    const Address address = slot.address();
    const BlockState state = state_of(address);
    constexpr Address reach = cache_line * 3 / 2 - 1;
    const Address first =
        has(state, BlockState::parents_first) ? address : address + 3 * word_size - 1 - reach;
    const void* mark = &chunk_entry(address)->occupied[word_in_chunk(address) / 64];
    __builtin_prefetch(pointer_to<void>(first));
    __builtin_prefetch(pointer_to<void>(first + cache_line));
    __builtin_prefetch(pointer_to<void>(first + reach));
    __builtin_prefetch(has(state, BlockState::mark) ? mark : &slot);
    queue_[queue_in_++ % queue_size] = &slot;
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
    if constexpr (is_careful || std::same_as<decltype(shape), AnyShape>) {
      if (found_.wants(closure.info()->kind)) found_.note(closure);
    }
    shape.for_each_slot(closure, visit);
  }

  /// For a pointer out of the block in hand, from a closure that will be in generation `own`.
  [[gnu::always_inline]] void leave_block(Value& slot, BlockState own) {
    const BlockState state = state_of(slot.bits());
    if (has(state, BlockState::young) && !has(own, BlockState::young)) remember(slot);
    if (has(state, BlockState::condemned)) {
      *top_++ = &slot;
    } else {
      note_if_static(slot, state);
    }
  }

  [[gnu::always_inline]] void note_if_static(Value value, BlockState state) {
    if (is_careful && state == BlockState::no_closures && found_.statics.is_active()) [[unlikely]] {
      note_static(value);
    }
  }
  [[gnu::noinline]] void note_static(Value value) { found_.statics.note_static(value); }

  /// Points a slot that has no tag at what it stands for.
  [[gnu::noinline]] void shorten(Value& slot) {
    slot = shortcut_(slot);
    if (slot.is_evaluated()) return;
    const Value state = detail::thunk_state(slot.bits());
    if (detail::is_blackhole(state)) found_.stacks.want(StackCore::owner_of(state));
  }

  /// The same in a cluster, for a closure that has not moved. False if the slot has been dealt
  /// with, because it no longer points into the block. A root, shortened already, never changes.
  [[gnu::noinline]] bool shorten_within(Value& slot) {
    const Address origin = slot.bits();
    shorten(slot);
    if (slot.is_immediate()) return false;
    if ((slot.bits() ^ origin) < block_size) {
      check_(slot);
      return true;
    }
    leave_block(slot, state_of(address_of(&slot)));
    return false;
  }

  [[gnu::always_inline]] void evacuate_cluster(Value& first, BlockState state) {
    const Address origin = first.bits();
    BumpAllocator& to_space =
        has(state, BlockState::young) ? generations_.ageing : generations_.promotion;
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
        const Address room = to_space.allocate(detail::room_for(shape.words, alignment), ceiling_);
        if (room == 0) [[unlikely]] {
          return false;
        }
        void* copy = pointer_to<void>(detail::align_within(room, shape.words, alignment));
        std::memcpy(copy, &closure, shape.words * word_size);
        closure.forward_to(static_cast<Closure*>(copy));
        slot = Value::pointer(static_cast<Closure*>(copy), tag);
        copied_words += shape.words;
        scan(*static_cast<Closure*>(copy), shape, origin, state,
             [&](Value& inner) { cluster.push(&inner); });
        return true;
      };
      if (!with_shape(closure, copy_and_scan)) [[unlikely]] {
        give_up_evacuating(slot, cluster);
        break;
      }
    } while (!cluster.empty());
    std::uint16_t& total = chunk_entry(origin)->copied_words[block_in_chunk(origin)];
    total = static_cast<std::uint16_t>(total + copied_words);
  }

  /// With no to-space left, the rest of the block's closures are marked in place. It then has
  /// both states, and is the only kind of marked block that holds forwarding addresses.
  [[gnu::noinline]] void give_up_evacuating(Value& slot, TopCachedStack<Value*> cluster) {
    const Block& block = block_of(slot.bits());
    block.set_state(block.state() | BlockState::mark);
    block.occupied().clear();
    // This one may be a root, which must not be spilled. Its cluster has just left the queue.
    enqueue(slot);
    while (!cluster.empty()) *top_++ = cluster.pop();
  }

  [[gnu::always_inline]] void mark_cluster(Value& first, BlockState state) {
    const Address origin = first.bits();
    const BlockBitmap marks{
        &chunk_entry(origin)->occupied[word_in_chunk(origin / block_size * block_size) / 64]};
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
      cluster.push(slot.closure());
    };
    reach(first);
    const Address step = has(state, BlockState::parents_first) ? cache_line : -cache_line;
    for (std::size_t visited = 0; !cluster.empty(); ++visited) {
      // A long cluster is a dense one, and mostly runs on from where it was entered.
      if (visited >= 4) __builtin_prefetch(pointer_to<void>(origin + visited * step));
      const Closure& closure = *cluster.pop();
      const std::size_t word = word_in_block(address_of(&closure));
      if (marks.test(word)) continue;
      const auto mark_and_scan = [&](auto shape) __attribute__((always_inline)) {
        if (shape.words <= 64) {
          marks.set_short(word, shape.words);
        } else if (!mark_long(closure, shape.words)) {
          return;
        }
        scan(closure, shape, origin, state, reach);
      };
      with_shape(closure, mark_and_scan);
    }
  }

  /// False if the closure is large: those are scanned later, a few slots at a time.
  [[gnu::noinline]] bool mark_long(const Closure& closure, std::size_t words) {
    Block& block = block_of(address_of(&closure));
    const std::size_t first = word_in_block(address_of(&closure));
    block.occupied().set({first, std::min(first + words, words_per_block)});
    if (block.use == BlockUse::large) large_.push_back(block);
    return block.use != BlockUse::large;
  }

  [[gnu::noinline]] void remember(const Value& slot) { generations_.remembered.add(slot); }

  /// The remembered set can hold any slot of the heap, and finish() comes back for them.
  [[gnu::noinline]] void spill() {
    Value** kept = top_ - WorkList::soft_capacity / 2;
    std::for_each(bottom(), kept, [&](const Value* slot) { remember(*slot); });
    spilled_ = true;
    top_ = std::copy(kept, top_, bottom());
  }

  [[gnu::always_inline]] static void follow_forwarding(Value& slot) {
    const Closure* copy = slot.closure()->forwarded();
    slot = slot.tag() == Tag::unknown ? copy->value() : Value::pointer(copy, slot.tag());
  }

  /// Marking leaves out any filler before it, so it starts at the first marked word.
  static const Closure& large_closure_in(const Block& block) {
    return *pointer_to<Closure>(block.address_of_word(block.occupied().next_set_run(0).begin));
  }

  Generations& generations_;
  WorkList& work_;
  Discoveries& found_;
  Ceiling ceiling_;
  [[no_unique_address]] Check check_;
  Shortcut<Check> shortcut_;
  Value** top_;
  std::size_t queue_in_ = 0;
  std::size_t queue_out_ = 0;
  std::array<Value*, queue_size> queue_{};
  BlockQueue large_;
  bool spilled_ = false;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

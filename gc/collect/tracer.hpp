// The tracing loop: the one piece of code that copies and marks.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "gc/collect/plan.hpp"
#include "gc/collect/work_list.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/spaces/generations.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/detail/claim.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Follows slots into condemned blocks. Each block's state says whether its closures are copied
/// or marked where they are, and which generation they will be in.
///
/// Copying is depth-first, which keeps a structure together for the mutator. Marking has no such
/// reason, so it goes through a short queue that gives prefetches time to arrive.
///
/// `Check` is called on each slot before it is followed. Nothing here recurses or can fail.
template <class Check>
class Tracer {
 public:
  Tracer(Generations& generations, WorkList& work, Ceiling ceiling, Check check)
      : generations_{generations},
        ceiling_{ceiling},
        check_{check},
        bottom_{work.slots.data()},
        top_{bottom_} {}

  /// Traces from a slot outside the heap's closures, by the next flush(). Returns whether its
  /// closure will be young.
  [[gnu::always_inline]] bool add_root(Value& slot) {
    const BlockState state = push_if_condemned(slot, top_);
    if (top_ == bottom_ + WorkList::root_capacity) drain();
    return has(state, BlockState::young);
  }

  /// Traces from a slot that lies in a block, and remembers it if it will need to be.
  [[gnu::always_inline]] void add_heap_root(Value& slot) {
    if (add_root(slot) && has(state_of(address_of(&slot)), BlockState::old)) {
      generations_.remembered.add(slot);
    }
  }

  /// Brings every root so far up to date.
  void flush() { drain(); }

  /// Traces all that is left.
  void finish() {
    for (drain(); spilled_ || !large_.empty(); drain()) {
      if (const Block* block = large_.pop_front()) {
        closure_in(*block).for_each_slot([&](Value& slot) { add_heap_root(slot); });
      } else {
        spilled_ = false;
        generations_.remembered.drain([&](Value& slot) { add_heap_root(slot); });
      }
    }
  }

  [[nodiscard]] std::size_t copied_bytes() const { return copied_words_ * word_size; }

 private:
  static constexpr std::size_t mark_queue_size = 16;

  [[gnu::noinline]] void drain() {
    Value** top = top_;
    std::array<Value*, mark_queue_size> queue;  // NOLINT(*-member-init): written before it is read
    std::size_t queue_in = 0;
    std::size_t queue_out = 0;
    while (true) {
      if (top != bottom_) [[likely]] {
        Value& slot = **--top;
        check_(slot);
        const BlockState state = state_of(slot.bits());
        if (has(state, BlockState::evacuate) && evacuate(slot, state, top)) continue;
        // A slot that was queued twice points to a copy by its second turn.
        if (!has(state, BlockState::condemned)) continue;
        __builtin_prefetch(slot.closure());
        queue[queue_in++ % mark_queue_size] = &slot;
        if (queue_in - queue_out < mark_queue_size) continue;
      } else if (queue_in == queue_out) {
        break;
      }
      mark(*queue[queue_out++ % mark_queue_size], top);
    }
    top_ = top;
  }

  /// False if there is no to-space, in which case the closure's block is now one to mark.
  [[gnu::always_inline]] bool evacuate(Value& slot, BlockState state, Value**& top) {
    Closure& closure = *slot.closure();
    if (closure.is_forwarded()) {
      follow_forwarding(slot);
      return true;
    }
    const InfoTable& table = *closure.info();
    const std::size_t words = size_of(closure, table);
    const bool stays_young = has(state, BlockState::young);
    BumpAllocator& to_space = stays_young ? generations_.ageing : generations_.promotion;
    const Address room = to_space.allocate(detail::room_for(words, table.alignment), ceiling_);
    if (room == 0) [[unlikely]] {
      keep_in_place(block_of(slot.bits()));
      return false;
    }
    auto& copy = *pointer_to<Closure>(detail::align_within(room, words, table.alignment));
    move_words(copy, closure, words);
    count_survivor(block_of(slot.bits()), words);
    copied_words_ += words;
    closure.forward_to(&copy);
    slot = Value::pointer(&copy, table.tag);
    scan(copy, table, stays_young, top);
    return true;
  }

  [[gnu::always_inline]] void mark(Value& slot, Value**& top) {
    const Address address = slot.address();
    const BlockState state = state_of(address);
    if (!has(state, BlockState::mark)) return;
    Chunk& chunk = *chunk_entry(address);
    std::uint64_t* cells = &chunk.occupied[word_in_chunk(address) / 64];
    const std::size_t bit = word_in_chunk(address) % 64;
    if ((cells[0] >> bit & 1U) != 0) return;

    const Closure& closure = *slot.closure();
    if (closure.is_forwarded()) [[unlikely]] {
      follow_forwarding(slot);
      return;
    }
    const InfoTable& table = *closure.info();
    Block& block = block_of(address);
    if (table.fits_mask()) [[likely]] {
      const std::uint64_t run = (std::uint64_t{2} << table.payload_words) - 1;
      cells[0] |= run << bit;
      cells[1] |= run >> 1U >> (63 - bit);
      count_survivor(block, std::size_t{1} + table.payload_words);
    } else if (!mark_long(block, closure)) {
      return;
    }
    scan(closure, table, has(state, BlockState::young), top);
  }

  /// False if the closure is large: those are scanned later, a few slots at a time.
  [[gnu::noinline]] bool mark_long(Block& block, const Closure& closure) {
    const std::size_t first = word_in_block(address_of(&closure));
    const WordRun run{first, std::min(first + closure.size_in_words(), words_per_block)};
    block.occupied().set(run);
    count_survivor(block, run.size());
    if (block.use == BlockUse::large) large_.push_back(block);
    return block.use != BlockUse::large;
  }

  [[gnu::always_inline]] void scan(const Closure& closure, const InfoTable& table, bool is_young,
                                   Value**& top) {
    closure.for_each_slot(
        table, [&](Value & slot) __attribute__((always_inline)) {
          if (has(push_if_condemned(slot, top), BlockState::young) && !is_young) [[unlikely]] {
            remember(slot);
          }
        });
    if (top > bottom_ + WorkList::soft_capacity) [[unlikely]] {
      top = spill(top);
    }
  }

  [[gnu::always_inline]] static BlockState push_if_condemned(Value& slot, Value**& top) {
    const Value value = slot;
    if (value.is_immediate()) return BlockState::no_closures;
    const BlockState state = state_of(value.bits());
    if (has(state, BlockState::condemned)) {
      __builtin_prefetch(pointer_to<void>(value.bits()), 1);
      *top++ = &slot;
    }
    return state;
  }

  [[gnu::noinline]] void remember(const Value& slot) { generations_.remembered.add(slot); }

  /// The remembered set can hold any slot of the heap, and finish() comes back for them.
  [[gnu::noinline]] Value** spill(Value** top) {
    Value** first = bottom_ + WorkList::root_capacity;
    Value** last = first + WorkList::soft_capacity / 2;
    std::for_each(first, last, [&](const Value* slot) { remember(*slot); });
    spilled_ = true;
    return std::copy(last, top, first);
  }

  [[gnu::noinline]] static void keep_in_place(Block& block) {
    const bool young = has(block.state(), BlockState::young);
    block.set_state(BlockState::mark | (young ? BlockState::young : BlockState::old));
    block.occupied().clear();
    block.evacuated_words = block.survivor_words;
  }

  [[gnu::always_inline]] static void follow_forwarding(Value& slot) {
    const Closure* copy = slot.closure()->forwarded();
    slot = slot.tag() == Tag::unknown ? copy->value() : Value::pointer(copy, slot.tag());
  }

  [[gnu::always_inline]] static std::size_t size_of(const Closure& closure,
                                                    const InfoTable& table) {
    return table.fits_mask() ? std::size_t{1} + table.payload_words : closure.size_in_words();
  }

  [[gnu::always_inline]] static void count_survivor(Block& block, std::size_t words) {
    block.survivor_words = static_cast<std::uint16_t>(block.survivor_words + words);
  }

  /// Most closures have two to four words, which two overlapping moves copy without a loop.
  [[gnu::always_inline]] static void move_words(Closure& to, const Closure& from,
                                                std::size_t words) {
    auto* target = reinterpret_cast<Word*>(&to);
    const auto* source = reinterpret_cast<const Word*>(&from);
    if (words - 2 <= 2) [[likely]] {
      std::memcpy(target, source, 2 * word_size);
      std::memcpy(target + words - 2, source + words - 2, 2 * word_size);
    } else {
      std::memcpy(target, source, words * word_size);
    }
  }

  /// Marking leaves out any filler before a large closure, so it starts at the first marked word.
  static const Closure& closure_in(const Block& block) {
    return *pointer_to<Closure>(block.address_of_word(block.occupied().next_set_run(0).begin));
  }

  Generations& generations_;
  Ceiling ceiling_;
  [[no_unique_address]] Check check_;
  Value** bottom_;
  Value** top_;
  BlockQueue large_;
  bool spilled_ = false;
  std::size_t copied_words_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

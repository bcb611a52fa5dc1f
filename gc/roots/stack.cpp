#include "gc/roots/stack.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "closures/side_memory.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/roots/stack_frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

/// Most stacks stay shallow, so the first segments are small. The others are whole blocks.
constexpr std::array<std::size_t, 2> small_segment_bytes{512, 4096};

}  // namespace

Stack::Stack(BlockPool& pool, detail::Registers& registers, bool check_every_push)
    : pool_{pool}, registers_{registers}, check_every_push_{check_every_push} {
  StackSegment* first = obtain_segment(0, Ceiling{});
  if (first == nullptr) throw std::bad_alloc{};
  Closure::create(first->sp, info_of<StopFrame>());
  switch_to(*first);
}

Stack::~Stack() {
  free_segment(spare_);
  for (StackSegment* segment = &top(); segment != nullptr;) {
    free_segment(std::exchange(segment, segment->below));
  }
}

Address Stack::make_room(std::size_t bytes, Ceiling ceiling) {
  if (registers_.sp - top().limit() < bytes) {
    StackSegment* segment = obtain_segment(top().depth + 1, ceiling);
    if (segment == nullptr) return 0;
    Closure::create(segment->sp, info_of<LinkFrame>());
    segment->below = &top();
    top().sp = registers_.sp;
    switch_to(*segment);
  }
  return registers_.sp - bytes;
}

void Stack::end_root(Address frame) {
  *Closure::create(frame, info_of<EndedRootFrame>())->fields() = Value{};
  drop_spent_frames();
}

void Stack::drop_spent_frames() {
  while (true) {
    const Info info = pointer_to<Closure>(registers_.sp)->info();
    if (info == info_of<LinkFrame>()) {
      pop_segment();
    } else if (info == info_of<EndedRootFrame>()) {
      registers_.sp += detail::words_of<EndedRootFrame> * word_size;
    } else {
      return;
    }
  }
}

void Stack::unwind_to(const StackSegment* segment, Address sp) {
  while (&top() != segment) pop_segment();
  registers_.sp = sp;
}

void Stack::touch(StackSegment& segment) {
  segment.dirty = true;
  lowest_dirty_ = std::min(lowest_dirty_, segment.depth);
}

void Stack::mark_clean() {
  for (StackSegment* segment = top().below; segment != nullptr && segment->depth >= lowest_dirty_;
       segment = segment->below) {
    segment->dirty = false;
  }
  lowest_dirty_ = top().depth;
}

StackSegment* Stack::obtain_segment(std::size_t depth, Ceiling ceiling) {
  const std::size_t bytes =
      depth < small_segment_bytes.size() ? small_segment_bytes[depth] : block_size;
  void* memory = std::exchange(spare_, nullptr);
  if (memory == nullptr && bytes < block_size) {
    memory = mi_malloc(bytes);
  } else if (memory == nullptr) {
    const Block* block = pool_.acquire(1, BlockUse::stack, ceiling);
    if (block != nullptr) memory = pointer_to<void>(block->start);
  }
  if (memory == nullptr) return nullptr;
  return new (memory) StackSegment{.below = nullptr,
                                   .sp = address_of(memory) + bytes - word_size,
                                   .bytes = bytes,
                                   .depth = depth,
                                   .dirty = true};
}

void Stack::free_segment(StackSegment* segment) {
  if (segment != nullptr && segment->bytes == block_size) {
    pool_.release(block_of(address_of(segment)));
  } else {
    mi_free(segment);
  }
}

void Stack::switch_to(StackSegment& segment) {
  registers_.segment = &segment;
  registers_.sp = segment.sp;
  registers_.stack_limit = check_every_push_ ? UINTPTR_MAX : segment.limit();
  touch(segment);
}

void Stack::pop_segment() {
  free_segment(std::exchange(spare_, &top()));
  switch_to(*spare_->below);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

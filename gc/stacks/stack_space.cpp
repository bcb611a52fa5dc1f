#include "gc/stacks/stack_space.hpp"

#include <new>
#include <utility>

#include "gc/memory/chunk_map.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

StackCore* construct(StackSpace& space, Address memory, SizeClass size) {
  return memory == 0 ? nullptr : new (pointer_to<void>(memory)) StackCore{space, size};
}

CellPool cells_of(BlockPool& pool, std::size_t size_class) {
  return {pool, segment_sizes[size_class], BlockUse::stack, BlockState::stacks};
}

}  // namespace

StackSpace::StackSpace(BlockPool& pool, HeapMutex& mutex, bool check_every_push)
    : pool_{pool},
      mutex_{mutex},
      check_every_push_{check_every_push},
      cells_{cells_of(pool, 0), cells_of(pool, 1), cells_of(pool, 2)} {}

StackCore* StackSpace::create(Ceiling ceiling) {
  return construct(*this, acquire(SizeClass::smallest, ceiling), SizeClass::smallest);
}

void StackSpace::destroy(StackCore& stack) {
  stack.~StackCore();
  release(address_of(&stack), SizeClass::smallest);
}

StackCore* StackSpace::create_first(Ceiling ceiling) {
  constexpr SizeClass size = SizeClass::whole_block;
  const std::scoped_lock lock{mutex_};
  return construct(*this, retired_.empty() ? acquire(size, ceiling) : retired_.pop_front()->start,
                   size);
}

void StackSpace::retire_first(StackCore& stack) {
  const std::scoped_lock lock{mutex_};
  stack.~StackCore();
  retired_.push_back(block_of(address_of(&stack)));
}

void StackSpace::adopt(StackCore& stack, bool is_young) {
  const std::scoped_lock lock{mutex_};
  stack.is_young = is_young;
  (is_young ? young : old).push(stack);
  note_dirty(stack);
}

void StackSpace::note_dirty(StackCore& stack) {
  if (stack.is_young || stack.is_listed_dirty || !stack.is_dirty()) return;
  const std::scoped_lock lock{mutex_};
  stack.is_listed_dirty = true;
  dirty.push(stack);
}

void StackSpace::promote_all() {
  dirty.drain([](StackCore& stack) {
    stack.is_listed_dirty = false;
    stack.mark_clean();
  });
  young.drain([&](StackCore& stack) {
    stack.mark_clean();
    adopt(stack, false);
  });
}

Address StackSpace::acquire(SizeClass size, Ceiling ceiling) {
  const std::scoped_lock lock{mutex_};
  if (size != SizeClass::whole_block)
    return cells_[static_cast<std::size_t>(size)].acquire(ceiling);
  Block* block = std::exchange(spare_, nullptr);
  if (block == nullptr) block = pool_.acquire(1, BlockUse::stack, ceiling);
  if (block == nullptr) return 0;
  block->set_state(BlockState::stacks);
  return block->start;
}

void StackSpace::release(Address memory, SizeClass size) {
  const std::scoped_lock lock{mutex_};
  if (size != SizeClass::whole_block) return cells_[static_cast<std::size_t>(size)].release(memory);
  if (Block* older = std::exchange(spare_, &block_of(memory))) pool_.release(*older);
}

void StackSpace::release_empty_blocks() {
  trim();
  for (CellPool& cells : cells_) cells.release_empty_blocks();
  if (spare_ != nullptr) pool_.release(*std::exchange(spare_, nullptr));
}

void StackSpace::trim() {
  while (Block* block = retired_.pop_front()) pool_.release(*block);
  for (CellPool& cells : cells_) cells.trim();
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

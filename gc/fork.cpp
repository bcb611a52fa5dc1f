#include "gc/fork.hpp"

#include <pthread.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "closures/errors.hpp"
#include "closures/process/locks.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/threads/waiting.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

constinit ForkWatch* first_watch = nullptr;

// After the process's locks and the helpers have been set up, so that a child has those again
// first.
[[gnu::constructor(102)]] void recover_heaps_in_children() {
  pthread_atfork(nullptr, nullptr, ForkWatch::recover_all);
}

/// Such roots may lie on their thread's stack, which the child gives to its next thread.
bool has_roots_of_another_mutator(const HeapCore& heap) {
  bool has_any = false;
  heap.world.for_each([&](MutatorCore& mutator) {
    const std::thread::id thread = mutator.attachment().thread;
    if (thread == std::this_thread::get_id()) return;
    has_any = has_any || heap.native_ranges.has_one_made_by(thread) ||
              std::any_of(heap.external_roots.begin(), heap.external_roots.end(),
                          [&](const ExternalRoots* roots) { return roots->maker() == thread; });
  });
  return has_any;
}

}  // namespace

ForkWatch::ForkWatch(HeapCore& heap) : heap_{heap} {
  const auto lock = hold(ProcessLock::heaps);
  link_ = &first_watch;
  next_ = std::exchange(first_watch, this);
  if (next_ != nullptr) next_->link_ = &next_;
}

ForkWatch::~ForkWatch() {
  const auto lock = hold(ProcessLock::heaps);
  *link_ = next_;
  if (next_ != nullptr) next_->link_ = link_;
}

void ForkWatch::refuse() {
  throw std::logic_error{
      "thunkery: this process is the child of a fork, and cannot use this heap: another thread was "
      "inside it at the fork, or had registered external roots. Fork while the other threads are "
      "in "
      "foreign calls, or make a new heap"};
}

void ForkWatch::require_readable() const noexcept {
  if (state_ != World::AtFork::stopped) return;
  fatal(
      "this process is the child of a fork, and cannot come back inside this heap: another thread "
      "was collecting it at the fork. Fork from inside the heap, or make a new one");
}

void ForkWatch::recover_all() noexcept {
  Waiting::forget_all();
  for (ForkWatch* watch = first_watch; watch != nullptr;) {
    // A heap that only other threads were keeping ends with their mutators.
    std::exchange(watch, watch->next_)->recover();
  }
}

void ForkWatch::recover() {
  const std::shared_ptr<HeapCore> kept = heap_.weak_from_this().lock();
  const bool was_unlocked = heap_.mutex.recover_from_fork();
  const bool has_its_ranges = heap_.native_ranges.recover_from_fork();
  state_ = std::max(state_, heap_.world.recover_from_fork());
  if (!was_unlocked || !has_its_ranges) state_ = std::max(state_, World::AtFork::busy);
  if (is_usable() && has_roots_of_another_mutator(heap_)) state_ = World::AtFork::busy;
  if (!is_usable()) {
    // The barrier's lock may be held too.
    heap_.generations.remembered.is_shared = false;
    heap_.world.forget_attachments();
    return;
  }
  while (MutatorCore* other = heap_.world.of_another_thread()) MutatorCore::detach(*other);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

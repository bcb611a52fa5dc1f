#include "gc/threads/world.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "gc/system/cpus.hpp"
#include "gc/threads/spin.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

void report_straggler(const Attachment& straggler, std::chrono::milliseconds waited) {
  std::array<char, 16> name{};
  pthread_getname_np(straggler.limit.thread(), name.data(), name.size());
  absl::FPrintF(stderr,
                "thunkery: thread %d (\"%s\") has kept the others waiting for %d ms: it has a "
                "mutator, and has not reached a safe point. Put poll() in long loops, and a "
                "ForeignCall around whatever blocks\n",
                straggler.system_id, absl::CHexEscape(name.data()), waited.count());
}

}  // namespace

Attachment::Attachment(World& world, MutatorCore& its_mutator, detail::Registers& its_registers,
                       const NativeRanges* coroutines)
    : mutator{its_mutator}, registers{its_registers}, limit{its_registers}, world_{world} {
  const Attachment* earlier = world.of_this_thread();
  if (earlier != nullptr && thk_is_inside(&earlier->registers)) {
    throw std::logic_error{
        "thunkery: this thread already has a mutator on this heap; make each on its own thread"};
  }
  if (coroutines != nullptr) native_stack.emplace(*coroutines);
  registers.is_inside.store(1);
  World::Lock lock{world.mutex_};
  world.wait_for_resumption(lock, nullptr, Arrival::from_outside);
  id = MutatorId{++world.attachments_so_far_};
  if (!world.attached_.empty()) world.cpus_ = usable_cpus();
  world.attached_.push_back(this);
}

Attachment::~Attachment() {
  const World::Lock lock{world_.mutex_};
  std::erase(world_.attached_, this);
  world_.changed_.notify_all();
}

bool World::try_stop(Attachment* self) {
  Uncancellable uncancellable;
  Lock lock{mutex_};
  // This thread is still inside, so a wake-up that it missed would hold up all the others.
  const auto may_go_on = [&] { return parked_ == 0 || is_stopping_; };
  while (!changed_.wait_for(lock, std::chrono::milliseconds{1}, may_go_on)) continue;
  if (is_stopping_) {
    wait_for_resumption(lock, self, Arrival::from_inside);
    return false;
  }
  is_stopping_.store(true, std::memory_order_relaxed);
  stopper_ = std::this_thread::get_id();
  stopper_is_uncancellable_.emplace(std::move(uncancellable));
  for (Attachment* other : attached_) {
    if (other != self) other->limit.request(Reason::stop);
  }
  wait_until_stopped(lock, self);
  return true;
}

void World::resume() {
  const Lock lock{mutex_};
  for (Attachment* attachment : attached_) {
    if (attachment->limit.is_requested(Reason::stop)) attachment->limit.withdraw(Reason::stop);
  }
  is_stopping_.store(false, std::memory_order_relaxed);
  stopper_is_uncancellable_.reset();
  if (parked_ != 0) changed_.notify_all();
}

void World::park(Attachment& self, Arrival arrival) {
  Lock lock{mutex_};
  wait_for_resumption(lock, &self, arrival);
}

void World::wait_for_resumption(Lock& lock, Attachment* self, Arrival arrival) {
  if (!is_stopping_) return;
  const Uncancellable uncancellable;
  if (self != nullptr && self->native_stack && arrival == Arrival::from_inside)
    self->native_stack->save();
  if (self != nullptr) self->registers.is_inside.store(0);
  ++parked_;
  changed_.notify_all();
  // Most minor collections are over by then. Spinning must not take the collector's processor.
  const std::chrono::microseconds patience{attached_.size() <= cpus_ ? 250 : 0};
  lock.unlock();
  spin_until([&] { return !is_stopping_.load(std::memory_order_relaxed); }, patience);
  lock.lock();
  changed_.wait(lock, [&] { return !is_stopping_; });
  if (self != nullptr) self->registers.is_inside.store(1);
  if (--parked_ == 0) changed_.notify_all();
}

// Leaving for a foreign call is one store and wakes nobody, so this has to keep looking.
void World::wait_until_stopped(Lock& lock, const Attachment* self) {
  if (first_running(self) == nullptr) return;
  lock.unlock();
  spin_until([&] {
    const Lock briefly{mutex_, std::try_to_lock};
    return briefly && first_running(self) == nullptr;
  });
  lock.lock();

  const auto start = std::chrono::steady_clock::now();
  std::chrono::milliseconds next_warning = warn_after_;
  std::chrono::microseconds nap{50};
  while (first_running(self) != nullptr) {
    changed_.wait_for(lock, nap);
    nap = std::min(2 * nap, std::chrono::microseconds{1000});
    if (warn_after_.count() == 0 || std::chrono::steady_clock::now() - start < next_warning)
      continue;
    for (const Attachment* other : attached_) {
      if (other != self && other->registers.is_inside.load() != 0)
        report_straggler(*other, next_warning);
    }
    next_warning *= 4;
  }
}

const Attachment* World::first_running(const Attachment* self) const {
  const auto found = std::find_if(attached_.begin(), attached_.end(), [&](const Attachment* other) {
    return other != self && other->registers.is_inside.load() != 0;
  });
  return found == attached_.end() ? nullptr : *found;
}

Attachment* World::of_this_thread() const {
  const Lock lock{mutex_};
  Attachment* found = nullptr;
  for (Attachment* attachment : attached_) {
    if (attachment->thread != std::this_thread::get_id()) continue;
    found = attachment;
    if (thk_is_inside(&attachment->registers)) break;
  }
  return found;
}

bool World::is_stopped_by_caller() const {
  const Lock lock{mutex_};
  return is_stopping_ && stopper_ == std::this_thread::get_id();
}

std::size_t World::size() const {
  const Lock lock{mutex_};
  return attached_.size();
}

MutatorCore* World::find(MutatorId id) const {
  const Lock lock{mutex_};
  const auto found = std::find_if(attached_.begin(), attached_.end(), [&](const Attachment* each) {
    return each->id == id && !each->is_leaving;
  });
  return found == attached_.end() ? nullptr : &(*found)->mutator;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

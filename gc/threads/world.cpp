#include "gc/threads/world.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "closures/process/locks.hpp"
#include "gc/system/cpus.hpp"
#include "gc/threads/spin.hpp"
#include "gc/threads/waiting.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

void report_straggler(const Attachment& straggler, std::chrono::milliseconds waited) {
  std::array<char, 16> name{};
  pthread_getname_np(straggler.limit.thread(), name.data(), name.size());
  absl::FPrintF(stderr,
                "thunkery: thread %d (\"%s\") has kept the others waiting for %d ms: it has a "
                "mutator, and has not reached a safe point. Put poll() in long loops, and a "
                "ForeignCall around whatever blocks; in C, thk_poll(), and thk_leave() and "
                "thk_reenter()\n",
                straggler.system_id, absl::CHexEscape(name.data()), waited.count());
}

bool is_of_another_thread(const Attachment* attachment) {
  return attachment->thread != std::this_thread::get_id();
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
  if (coroutines != nullptr) native_stack.emplace(*coroutines, registers);
  registers.is_inside.store(1);
  const Waiting waiting{world, nullptr};
  World::Lock lock{world.mutex_};
  world.wait_for_resumption(lock, nullptr, Arrival::from_outside);
  id = MutatorId{++world.attachments_so_far_};
  if (!world.attached_.empty()) world.cpus_ = usable_cpus();
  world.attached_.push_back(this);
  Waiting::count_attachment(1);
}

Attachment::~Attachment() {
  if (thread == std::this_thread::get_id()) Waiting::count_attachment(-1);
  const World::Lock lock{world_.mutex_};
  std::erase(world_.attached_, this);
  world_.changed_.notify_all();
}

StopResult World::try_stop(Attachment* self, const StopRequest& request) {
  Uncancellable uncancellable;
  const Waiting waiting{*this, self};
  Lock lock{mutex_};
  // This thread is still inside, so a wake-up that it missed would hold up all the others.
  const auto may_go_on = [&] { return parked_ == 0 || is_stopping_; };
  while (!changed_.wait_for(lock, std::chrono::milliseconds{1}, may_go_on)) continue;
  if (is_stopping_) {
    wait_for_resumption(lock, self, Arrival::from_inside);
    return StopResult::overtaken;
  }
  is_stopping_.store(true, std::memory_order_relaxed);
  stopper_ = std::this_thread::get_id();
  stoppers_attachment_ = self;
  stop_is_essential_ = request.is_essential;
  stopper_is_uncancellable_.emplace(std::move(uncancellable));
  for (Attachment* other : attached_) {
    if (other != self) other->limit.request(Reason::stop);
  }
  return wait_until_stopped(lock, request) ? StopResult::stopped : StopResult::gave_way;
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
  const Waiting waiting{*this, &self};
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
bool World::wait_until_stopped(Lock& lock, const StopRequest& request) {
  if (!has_stragglers()) return true;
  lock.unlock();
  spin_until([&] {
    const Lock briefly{mutex_, std::try_to_lock};
    return briefly && !has_stragglers();
  });
  lock.lock();

  const auto start = std::chrono::steady_clock::now();
  std::chrono::milliseconds next_warning = warn_after_;
  std::chrono::microseconds nap{50};
  while (has_stragglers()) {
    lock.unlock();
    if (give_way_if_in_a_cycle(request)) return false;
    lock.lock();
    if (!has_stragglers()) break;
    changed_.wait_for(lock, nap);
    nap = std::min(2 * nap, std::chrono::microseconds{1000});
    if (warn_after_.count() == 0 || std::chrono::steady_clock::now() - start < next_warning)
      continue;
    for (const Attachment* other : attached_) {
      if (is_straggler(*other)) report_straggler(*other, next_warning);
    }
    next_warning *= 4;
  }
  return true;
}

bool World::give_way_if_in_a_cycle(const StopRequest& request) {
  // Held to the end, so that only one stop in a cycle gives way.
  const auto lock = hold(ProcessLock::waits);
  if (!Waiting::is_in_a_cycle(*this, request.is_essential)) return false;
  if (request.instead) {
    if (!Waiting::are_all_elsewhere(*this)) return false;
    (*request.instead)();
  }
  resume();
  return true;
}

bool World::is_straggler(const Attachment& attachment) const {
  return &attachment != stoppers_attachment_ && attachment.registers.is_inside.load() != 0;
}

bool World::has_stragglers() const {
  return std::any_of(attached_.begin(), attached_.end(),
                     [&](const Attachment* other) { return is_straggler(*other); });
}

bool World::is_held_up_by(std::thread::id thread, bool only_if_essential) const {
  const Lock lock{mutex_};
  return is_stopping_ && (stop_is_essential_ || !only_if_essential) &&
         std::any_of(attached_.begin(), attached_.end(), [&](const Attachment* other) {
           return other->thread == thread && is_straggler(*other);
         });
}

bool World::are_all_stragglers(absl::FunctionRef<bool(std::thread::id)> predicate) const {
  const Lock lock{mutex_};
  return std::all_of(attached_.begin(), attached_.end(), [&](const Attachment* other) {
    return !is_straggler(*other) || predicate(other->thread);
  });
}

void World::wake_waiters(std::optional<Value> thunk) const {
  const Lock lock{mutex_};
  for (Attachment* attachment : attached_) {
    const Value* awaited = attachment->awaited;
    if (awaited != nullptr && *awaited == thunk.value_or(*awaited)) attachment->limit.wake();
  }
}

World::AtFork World::recover_from_fork() {
  const bool was_locked = !mutex_.try_lock();
  // Either may have had owners or waiters that are not here to leave it.
  std::construct_at(&mutex_);
  std::construct_at(&changed_);
  parked_ = 0;
  if (is_stopping_ && stopper_ == std::this_thread::get_id()) {
    // The fork is in a callback of this thread's collection, which will go on.
    return of_another_thread() == nullptr ? AtFork::quiet : AtFork::busy;
  }
  const bool was_stopping = is_stopping_.exchange(false);
  const bool is_quiet =
      !was_locked && !was_stopping &&
      std::none_of(attached_.begin(), attached_.end(), [&](const Attachment* each) {
        return is_of_another_thread(each) && (thk_is_inside(&each->registers) || each->is_leaving);
      });
  if (is_quiet) return AtFork::quiet;
  const bool had_stopped = was_stopping && !was_locked && !has_stragglers();
  return had_stopped ? AtFork::stopped : AtFork::busy;
}

// The vector may be half changed, so it is not destroyed.
void World::forget_attachments() { std::construct_at(&attached_); }

MutatorCore* World::of_another_thread() const {
  const Lock lock{mutex_};
  const auto found = std::find_if(attached_.begin(), attached_.end(), is_of_another_thread);
  return found == attached_.end() ? nullptr : &(*found)->mutator;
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

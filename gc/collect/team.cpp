#include "gc/collect/team.hpp"

#include <algorithm>
#include <thread>

#include "gc/collect/tracer.hpp"
#include "gc/threads/spin.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// One thread's part in the team, with to-space of its own.
class Worker {
 public:
  Worker(const TracingContext& context, WorkList& work, Team& team)
      : ageing_{context.generations.ageing.supply()},
        promotion_{context.generations.promotion.supply()},
        tracer_{context, work, {ageing_, promotion_}, &team, InTeam{}} {}
  ~Worker() {
    ageing_.close();
    promotion_.close();
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  Tracer<InTeam>& tracer() { return tracer_; }

 private:
  BumpAllocator ageing_;
  BumpAllocator promotion_;
  Tracer<InTeam> tracer_;
};

}  // namespace

Team::Team(const TracingContext& context, WorkList& leaders_work, std::size_t workers)
    : context_{context},
      workers_{workers},
      helpers_{workers > 1 ? Helpers::hire(*this) : nullptr},
      offered_{leaders_work.offered} {}

Team::~Team() {
  if (helpers_ == nullptr) return;
  is_over_ = true;
  helpers_->dismiss();
}

void Team::trace(WorkList& work, std::size_t count, Leftovers& leftovers) {
  Generations& generations = context_.generations;
  Tracer<InTeam> tracer{
      context_, work, {generations.ageing, generations.promotion}, this, InTeam{}};
  ++busy_;
  while (true) {
    if (count != 0) finish_batch(tracer.trace_batch(count), false);
    // Offers come only from the busy, so with none of them it is safe to look last.
    const auto is_time_to_look = [&] { return offered_count_ != 0 || busy_ == 0; };
    while (!spin_until(is_time_to_look)) std::this_thread::yield();
    count = take(work, false);
    if (count != 0) continue;
    const std::scoped_lock lock{mutex_};
    if (busy_ != 0 || offered_count_ != 0) continue;
    leftovers.large.append(leftovers_.large);
    leftovers.spilled |= std::exchange(leftovers_.spilled, false);
    return;
  }
}

void Team::help(WorkList& work) noexcept {
  // Long enough to bridge the search for the next batch of roots.
  constexpr std::chrono::microseconds patience{200};
  Worker worker{context_, work, *this};
  while (spin_until([&] { return offered_count_ != 0 || is_over_; }, patience) && !is_over_) {
    const std::size_t count = take(work, true);
    if (count == 0) continue;
    for (const auto& observer : context_.observers) observer->on_helping(true);
    Leftovers& leftovers = worker.tracer().trace_batch(count);
    for (const auto& observer : context_.observers) observer->on_helping(false);
    finish_batch(leftovers, true);
  }
}

std::size_t Team::offer(std::span<Value* const> slots) {
  std::unique_lock lock{mutex_};
  is_hungry_.store(false, std::memory_order_relaxed);
  if (offered_count_ != 0) return 0;
  const std::size_t count = std::min(slots.size(), offered_.size());
  std::copy_n(slots.begin(), count, offered_.begin());
  offered_count_ = count;
  lock.unlock();
  helpers_->call_one(workers_ - 1);
  return count;
}

std::size_t Team::take(WorkList& work, bool is_helper) {
  const std::scoped_lock lock{mutex_};
  const std::size_t count = offered_count_;
  if (count == 0) return 0;
  std::copy_n(offered_.begin(), count, work.between_blocks.begin());
  ++busy_;
  offered_count_ = 0;
  steals_ += is_helper ? 1 : 0;
  is_hungry_.store(busy_ < workers_, std::memory_order_relaxed);
  return count;
}

void Team::finish_batch(Leftovers& leftovers, bool is_helper) {
  const std::scoped_lock lock{mutex_};
  leftovers_.large.append(leftovers.large);
  context_.found.ephemerons.note_all(leftovers.ephemerons);
  leftovers_.spilled |= std::exchange(leftovers.spilled, false);
  helpers_effort_ += is_helper ? leftovers.effort : 0;
  leftovers_.effort += std::exchange(leftovers.effort, 0);
  is_hungry_.store(true, std::memory_order_relaxed);
  --busy_;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

#include "gc/threads/waiting.hpp"

#include <utility>

#include "closures/process/locks.hpp"
#include "gc/threads/world.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

constinit thread_local int attachments_of_this_thread = 0;

// Guarded by ProcessLock::waits.
constinit Waiting* first_waiting = nullptr;
constinit std::uint64_t searches = 0;

}  // namespace

Waiting::Waiting(const World& world, const Attachment* self, std::thread::id thunks_owner)
    : world_{world},
      thunks_owner_{thunks_owner},
      is_recorded_{attachments_of_this_thread > (self != nullptr ? 1 : 0)} {
  if (!is_recorded_) return;
  const auto lock = hold(ProcessLock::waits);
  next_ = std::exchange(first_waiting, this);
}

Waiting::~Waiting() {
  if (!is_recorded_) return;
  const auto lock = hold(ProcessLock::waits);
  Waiting** link = &first_waiting;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

void Waiting::count_attachment(int change) { attachments_of_this_thread += change; }

void Waiting::forget_all() { first_waiting = nullptr; }

Waiting* Waiting::of(std::thread::id thread) {
  Waiting* waiting = first_waiting;
  while (waiting != nullptr && waiting->thread_ != thread) waiting = waiting->next_;
  return waiting;
}

/// A depth-first search for the waits that lead to `start`.
class Waiting::Search {
 public:
  Search(const World& start, bool only_essential)
      : start_{start}, only_essential_{only_essential} {}

  bool leads_back_from(const World& world) {
    for (Waiting* waiting = first_waiting; waiting != nullptr; waiting = waiting->next_) {
      // A thread that is about to wait in this very world holds it up only for a moment.
      if (&waiting->world_ != &world && world.is_held_up_by(waiting->thread_, only_essential_) &&
          leads_back_from(*waiting)) {
        return true;
      }
    }
    return false;
  }

 private:
  bool leads_back_from(Waiting& waiting) {
    if (&waiting.world_ == &start_) return true;
    if (std::exchange(waiting.followed_in_, number_) == number_) return false;
    Waiting* owner = of(waiting.thunks_owner_);
    return leads_back_from(waiting.world_) || (owner != nullptr && leads_back_from(*owner));
  }

  const World& start_;
  bool only_essential_;
  std::uint64_t number_ = ++searches;
};

bool Waiting::is_in_a_cycle(const World& world, bool only_essential) {
  return Search{world, only_essential}.leads_back_from(world);
}

bool Waiting::are_all_elsewhere(const World& world) {
  return world.are_all_stragglers([&](std::thread::id thread) {
    const Waiting* waiting = of(thread);
    return waiting != nullptr && &waiting->world_ != &world;
  });
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

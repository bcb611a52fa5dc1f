// The mistakes that a mutator's slow paths notice, and that the program cannot survive.
#include <absl/strings/str_format.h>
#include <unistd.h>

#include "gc/mutator/mutator_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

void MutatorCore::report_use_from_outside(const char* use) {
  heap_.refuse_misuse(
      {.invariant = Invariant::use_in_foreign_call,
       .place = absl::StrFormat("thread %d", thread_id()),
       .problem = absl::StrFormat("%s was made with a mutator that is in a foreign call", use)});
}

void MutatorCore::report_wrong_thread(const char* use) {
  // The mutator's own thread then waits, and cannot fail on the damage before this is said.
  const std::scoped_lock lock{heap_.mutex};
  heap_.refuse_misuse(
      {.invariant = Invariant::wrong_thread,
       .place = absl::StrFormat("thread %d", gettid()),
       .problem = absl::StrFormat("%s was made with the mutator of thread %d", use, thread_id())});
}

void MutatorCore::report_overrun() {
  heap_.refuse_misuse(
      {.invariant = Invariant::reservation_overrun,
       .place = absl::StrFormat("the heap pointer of thread %d, %#x", thread_id(), registers_.hp),
       .problem = absl::StrFormat("closures were put %d bytes past the room that was reserved",
                                  registers_.hp - granted_end_)});
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

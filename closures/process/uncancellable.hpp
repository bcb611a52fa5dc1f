// Keeping pthread_cancel out of what cannot be unwound.
#pragma once

#include <pthread.h>

#include <optional>
#include <utility>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// While it exists, waits and system calls leave a request to cancel this thread pending.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_.emplace()); }
  Uncancellable(Uncancellable&& other) noexcept : before_{std::exchange(other.before_, {})} {}
  ~Uncancellable() {
    if (before_) pthread_setcancelstate(*before_, nullptr);
  }

 private:
  std::optional<int> before_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT

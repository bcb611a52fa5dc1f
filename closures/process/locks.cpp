#include "closures/process/locks.hpp"

#include <pthread.h>

#include <array>
#include <cstddef>

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

constinit std::array<std::mutex, static_cast<std::size_t>(ProcessLock::backtrace) + 1>
    process_locks;

[[gnu::constructor(101)]] void hold_process_locks_across_forks() {
  const auto lock_all = [] {
    for (std::mutex& mutex : process_locks) mutex.lock();
  };
  const auto unlock_all = [] {
    for (std::mutex& mutex : process_locks) mutex.unlock();
  };
  pthread_atfork(lock_all, unlock_all, unlock_all);
}

}  // namespace

std::scoped_lock<std::mutex> hold(ProcessLock lock) {
  return std::scoped_lock{process_locks[static_cast<std::size_t>(lock)]};
}

}  // namespace thunkery::inline THUNKERY_VARIANT

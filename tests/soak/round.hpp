// One round of the soak: a crowd of random mutators, with timers and finalizers, on one heap.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "thunkery/heap.hpp"

namespace thunkery::test {

/// Over all rounds.
struct Tally {
  std::atomic<std::uint64_t> mutators = 0;
  std::atomic<std::uint64_t> collections = 0;
  std::atomic<std::uint64_t> steals = 0;
  std::atomic<std::uint64_t> exhaustions = 0;
  std::atomic<std::uint64_t> ticks = 0;
  std::atomic<std::uint64_t> finalizers = 0;
};

inline constexpr std::size_t largest_crowd = 16;

struct Crowd {
  std::uint64_t seed;
  std::size_t threads;
  std::size_t scale;
  /// About how many they take between them.
  std::size_t steps;
  /// Each thread's timer takes one signal, from this up.
  int first_signal;
};

/// Ticks land on any of a crowd, but must not on a thread that is starting, ending or joining,
/// where one can hang ThreadSanitizer. So block them before the first thread starts.
void mask_ticks(int how);

// Both throw std::runtime_error, which on the crowd's own threads terminates the process.

/// On a heap that lasts only for this round.
void run_round(const Crowd& crowd, const Options& options, Tally& tally);
/// On a heap that must not be conservative, and is left empty.
void run_round(const Crowd& crowd, Heap& heap, Tally& tally);

}  // namespace thunkery::test

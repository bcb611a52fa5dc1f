// The cost of requests and threads.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "micro/microbench.hpp"

namespace microbench {
namespace {

using Clock = std::chrono::steady_clock;

/// From another thread's request to the start of the handler, while the mutator allocates.
void request_to_handler(State& state) {
  Runtime runtime;
  std::atomic<Clock::time_point> requested_at;
  std::atomic<bool> is_pending = false;
  std::vector<double> latencies;
  runtime.mutator.set_interrupt_handler([&](Mutator& /*mutator*/) {
    latencies.push_back(
        std::chrono::duration<double, std::nano>{Clock::now() - requested_at.load()}.count());
    is_pending = false;
  });
  const std::jthread requester{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (is_pending) continue;
      is_pending = true;
      requested_at = Clock::now();
      runtime.mutator.interrupt();
    }
  }};
  repeat(state, runtime, [&](Mutator& mutator) {
    for (const std::size_t before = latencies.size(); latencies.size() == before;) {
      make<Cons>(interruptible(mutator), 1, List{});
    }
  });
  std::sort(latencies.begin(), latencies.end());
  state.counters["median_ns"] = latencies[latencies.size() / 2];
  state.counters["p99_ns"] = latencies[latencies.size() * 99 / 100];
}
BENCHMARK(request_to_handler)->UseRealTime();

void callback_from_a_new_mutator(State& state) {
  Runtime runtime;
  const ForeignCall outside{runtime.mutator};
  repeat(state, runtime, [](Mutator& waiting) {
    Mutator own{waiting.heap()};
    make<Cons>(own, 1, List{});
  });
}
BENCHMARK(callback_from_a_new_mutator);

void preempt_and_resume(State& state) {
  Runtime runtime;
  runtime.mutator.set_poll_handler(
      [](Mutator& /*mutator*/, Ref<Stack> interrupted) { return interrupted; });
  repeat(state, runtime, [](Mutator& mutator) {
    mutator.preempt();
    poll(mutator);
  });
}
BENCHMARK(preempt_and_resume);

struct Fork : Constructor<0, 1> {
  Ref<Fork> left;
  Ref<Fork> right;
};

Ref<Fork> tree_of(Mutator& mutator, std::size_t forks) {
  if (forks == 0) return {};
  const Root left{mutator, tree_of(mutator, (forks - 1) / 2)};
  const Ref<Fork> right = tree_of(mutator, forks / 2);
  return make<Fork>(mutator, left, right);
}

void major_collection_of_a_tree(State& state) {
  Heap heap{{.workers = static_cast<std::size_t>(state.range(1))}};
  Mutator mutator{heap};
  const Root tree{mutator, tree_of(mutator, (size_of(state) << 20U) / (3 * word_size))};
  collect(mutator);
  for ([[maybe_unused]] auto _ : state) collect(mutator);
}
BENCHMARK(major_collection_of_a_tree)
    ->ArgNames({"MiB", "workers"})
    ->ArgsProduct({{4, 1024}, {1, 2}})
    ->Iterations(5)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

/// The same work on each of so many mutators of one heap.
void workload_on_each_thread(State& state,
                             workloads::Checksum (*workload)(Mutator&, workloads::Size),
                             workloads::Size size) {
  for ([[maybe_unused]] auto _ : state) {
    Heap heap;
    std::vector<std::jthread> threads(size_of(state));
    for (std::jthread& thread : threads) {
      thread = std::jthread{[&] {
        Mutator mutator{heap};
        DoNotOptimize(workload(mutator, size));
      }};
    }
  }
}
BENCHMARK_CAPTURE(workload_on_each_thread, lists, workloads::lists, 100'000)
    ->Arg(1)
    ->Arg(2)
    ->Arg(8)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(workload_on_each_thread, sieve, workloads::sieve, 3000)
    ->Arg(1)
    ->Arg(2)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(workload_on_each_thread, trees, workloads::trees, 17)
    ->Arg(1)
    ->Arg(2)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace microbench

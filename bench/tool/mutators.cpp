#include "tool/mutators.hpp"

#include <absl/strings/str_format.h>

#include <future>

namespace tool {
namespace {

Outcome run_on_this_thread(thunkery::Heap& heap, const Job& job) {
  thunkery::Mutator mutator{heap};
  if (job.synthetic) return {(*job.synthetic)(mutator, job.size), std::nullopt};
  if (job.workload->serve == nullptr) return {job.workload->run(mutator, job.size), std::nullopt};
  workloads::Stalls stalls;
  const workloads::Checksum checksum = job.workload->serve(mutator, job.size, stalls);
  return {checksum, stalls};
}

}  // namespace

Outcome run_on_mutators(thunkery::Heap& heap, const Job& job) {
  const auto work = [&] { return run_on_this_thread(heap, job); };
  std::vector<std::future<Outcome>> others(job.threads - 1);
  for (auto& other : others) other = std::async(std::launch::async, work);
  Outcome outcome = work();
  for (auto& other : others) {
    const Outcome theirs = other.get();
    if (theirs.checksum != outcome.checksum) {
      throw std::runtime_error{absl::StrFormat("two threads gave the checksums %d and %d",
                                               outcome.checksum, theirs.checksum)};
    }
    if (outcome.stalls && theirs.stalls) outcome.stalls->merge(*theirs.stalls);
  }
  return outcome;
}

}  // namespace tool

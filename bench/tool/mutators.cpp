#include "tool/mutators.hpp"

#include <absl/strings/str_format.h>

#include <future>

namespace tool {

workloads::Checksum run_on_mutators(thunkery::Heap& heap, const Job& job) {
  const auto work = [&] {
    thunkery::Mutator mutator{heap};
    return job.synthetic ? (*job.synthetic)(mutator, job.size)
                         : job.workload->run(mutator, job.size);
  };
  std::vector<std::future<workloads::Checksum>> others(job.threads - 1);
  for (auto& other : others) other = std::async(std::launch::async, work);
  const workloads::Checksum checksum = work();
  for (auto& other : others) {
    if (const workloads::Checksum theirs = other.get(); theirs != checksum) {
      throw std::runtime_error{
          absl::StrFormat("two threads gave the checksums %d and %d", checksum, theirs)};
    }
  }
  return checksum;
}

}  // namespace tool

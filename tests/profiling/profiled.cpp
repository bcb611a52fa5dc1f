// profiled SCENARIO [NAME...]: allocates known amounts, for test_readers.py.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "thunkery/thunkery.h"
#include "thunkery/thunkery.hpp"
#include "workloads/common.hpp"

namespace profiled {

using thunkery::Mutator;
using thunkery::Root;
using thunkery::Value;

constexpr std::size_t mib = 1 << 20;

struct Small : thunkery::Constructor<> {
  Value next;
};
struct Wide : thunkery::Constructor<> {
  Value next, second, third, fourth, fifth;
};
struct Kept : thunkery::Constructor<> {
  Value next;
};

// Each allocates as many bytes as the test says, 256 times over.

[[gnu::noinline]] void garbage(Mutator& mutator) {
  for (std::size_t i = 0; i < 2 * mib / 16; ++i) make<Small>(mutator, Value{});
}

[[gnu::noinline]] void one_check_for_two(Mutator& mutator) {
  for (std::size_t i = 0; i < 4 * mib / 64; ++i) {
    auto room = thunkery::reserve<Wide, Small>(mutator);
    room.make<Small>(room.make<Wide>(Value{}, Value{}, Value{}, Value{}, Value{}));
  }
}

[[gnu::noinline]] void large(Mutator& mutator) { make_array(mutator, 3 * mib / 8 - 2); }

[[gnu::noinline]] void pinned(Mutator& mutator) {
  for (int i = 0; i < 1024; ++i)
    thunkery::make_raw_array<char>(mutator, 1024 - 16, thunkery::Placement::pinned);
}

[[gnu::noinline]] void keeper(Mutator& mutator, Root<>& all) {
  for (std::size_t i = 0; i < mib / 4 / 16; ++i) all = make<Kept>(mutator, all);
}

void sites(Mutator& mutator) {
  Root<> all{mutator};
  for (int i = 0; i < 256; ++i) {
    garbage(mutator);
    one_check_for_two(mutator);
    large(mutator);
    pinned(mutator);
    keeper(mutator, all);
  }
  collect(mutator);
  all = Value{};
  collect(mutator);
}

/// Each allocates less than one interval.
void short_threads(Mutator& mutator) {
  const thunkery::ForeignCall outside{mutator};
  for (int i = 0; i < 500; ++i) {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread{[&] {
        Mutator own{mutator.heap()};
        for (int j = 0; j < 1024; ++j) make<Small>(own, Value{});
      }};
    }
  }
}

/// Keeps 1 MiB under the first name, 2 under the second and so on, each made in a call of that
/// name.
void names(Mutator& mutator, std::span<char*> names) {
  const char* current = nullptr;
  const auto walk = [](thk_frame_sink* sink, void* data) {
    const char* name = *static_cast<const char**>(data);
    thk_add_frame(sink, name, name, 7);
    while (thk_add_frame(sink, "endless", nullptr, 0)) continue;
  };
  thk_set_frame_walker(&mutator.registers(), walk, static_cast<void*>(&current));
  Root<> all{mutator};
  std::size_t bytes = 0;
  for (const char* name : names) {
    current = name;
    bytes += mib;
    const thunkery::Info info = thunkery::make_table({name, thunkery::PointersFirst{1}});
    for (std::size_t i = 0; i < bytes / 16; ++i) {
      Value next = all;
      all = make_closure(mutator, info, {&next, 1});
    }
  }
  collect(mutator);
}

}  // namespace profiled

int main(int argc, char** argv) try {
  const std::string scenario = argc > 1 ? argv[1] : "";
  thunkery::Heap heap;
  thunkery::Mutator mutator{heap};
  if (scenario == "sites") profiled::sites(mutator);
  if (scenario == "threads") profiled::short_threads(mutator);
  if (scenario == "names") profiled::names(mutator, {argv + 2, argv + argc});
  if (scenario == "trees" || scenario == "exit" || scenario == "crash")
    workloads::trees(mutator, 15);
  if (scenario == "exit") std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  if (scenario == "crash") _exit(0);
  if (scenario == "fork" || scenario == "exec") {
    profiled::garbage(mutator);
    const pid_t child = fork();
    if (child == 0 && scenario == "exec") execl(argv[0], argv[0], "trees", nullptr);
    if (child == 0) profiled::garbage(mutator);
    if (child != 0) waitpid(child, nullptr, 0);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

// What most tests need: a verified heap, lists of integers, and ways to age closures.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "thunkery/thunkery.hpp"
#include "workloads/common.hpp"

namespace thunkery::test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using workloads::Cons;
using workloads::List;
using workloads::range;
using workloads::sum;

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t cons_bytes = 3 * word_size;

#ifdef THUNKERY_TESTS_EMULATED
inline constexpr bool is_emulated = true;
#else
inline constexpr bool is_emulated = false;
#endif

/// What a report says of a function of the tests. Under qemu it has only the file and an offset,
/// since a process there is shown the emulator's own memory map. So it has where code is
/// execute-only, since Abseil looks for symbols only in mappings that can be read.
inline std::string symbol(const char* name) {
  const bool is_execute_only = secure_getenv("THUNKERY_EXECUTE_ONLY") != nullptr;
  return is_emulated || is_execute_only ? "thunkery-tests" : name;
}

/// Matches a function that throws an `Error` with `part` in its message.
template <class Error>
auto throws(const std::string& part) {
  return ThrowsMessage<Error>(HasSubstr(part));
}

/// Grows a list until the heap is exhausted, and returns its length.
inline Int fill_heap(Mutator& mutator, List& list) {
  for (Int length = 0;; ++length) {
    try {
      list = make<Cons>(keeping(mutator, list), length + 1, list);
    } catch (const HeapExhausted& error) {
      EXPECT_THAT(error.what(), HasSubstr("max-heap="));
      return length;
    }
  }
}

/// A list that leaves about `spare` bytes of the heap free.
inline List fill_all_but(Mutator& mutator, std::size_t spare) {
  List ballast;
  fill_heap(mutator, ballast);
  for (std::size_t freed = 0; freed < spare; freed += cons_bytes) ballast = ballast->tail;
  return ballast;
}

inline Options options_from(std::string_view text) {
  return Options{.use_environment = false}.with(text);
}

constexpr std::int64_t sum_to(std::int64_t n) { return n * (n + 1) / 2; }

/// The length of a list that takes `bytes`.
constexpr Int cells_in(std::size_t bytes) { return static_cast<Int>(bytes / cons_bytes); }

struct Runtime {
  explicit Runtime(std::string_view options = "verify") : heap{options_from(options)} {}

  [[nodiscard]] Statistics statistics() const { return heap.statistics(); }
  /// As the latest major collection found them, without the first block of the mutator's stack.
  [[nodiscard]] std::uint64_t live_bytes() const {
    return statistics().live_bytes - detail::block_size;
  }
  List cons(Int head, List tail = {}) { return make<Cons>(mutator, head, tail); }
  void minor() { collect(mutator, Collection::minor); }
  void major() { collect(mutator, Collection::major); }
  void make_all_old() {
    minor();
    minor();
  }
  void allocate_garbage(std::size_t bytes) {
    for (Int i = 0; i < cells_in(bytes); ++i) cons(i);
  }

  /// An array of `count` lists that each take `bytes`.
  Ref<Array> array_of_lists(std::size_t count, std::size_t bytes) {
    const Root all{mutator, make_array(mutator, count)};
    for (std::size_t i = 0; i < count; ++i) {
      const List list = range(mutator, 1, cells_in(bytes));
      store(mutator, all, i, list);
    }
    return all;
  }

  /// Keeps about `live` bytes in buffers of one size, and replaces them at random.
  void replace_at_random(std::size_t buffer_bytes, std::size_t live, std::size_t replaced,
                         Placement placement = Placement::movable) {
    const std::size_t count = live / (buffer_bytes + 3 * word_size);
    const Root table{mutator, make_array(mutator, count)};
    std::minstd_rand random;
    for (std::size_t i = 0; i < count + replaced / (buffer_bytes + 2 * word_size); ++i) {
      const Value buffer = make_raw_array<char>(mutator, buffer_bytes, placement);
      store(mutator, table, i < count ? i : random() % count, buffer);
    }
  }

  /// How much a counter grows while `action` runs.
  std::uint64_t growth_of(std::uint64_t Statistics::*counter, auto action) {
    const std::uint64_t before = statistics().*counter;
    action();
    return statistics().*counter - before;
  }

  /// Empty if the heap is sound.
  std::string violations() {
    std::string text;
    for (const Violation& violation : verify(heap)) {
      if (!is_warning(violation.invariant)) text += to_string(violation);
    }
    return text;
  }

  Heap heap;
  Mutator mutator{heap};
};

/// Verifies at every collection, and once more at the end.
class HeapTest : public ::testing::Test, public Runtime {
 protected:
  void TearDown() override { EXPECT_EQ(violations(), ""); }
};

}  // namespace thunkery::test

// Fails each of the library's requests to the system in turn. The linker sends them here.
#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <deque>
#include <optional>
#include <utility>

#include "gc/system/cpus.hpp"
#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

enum class Request {
  none,
  mapping,
  unmapping,
  side_allocation,
  host_allocation,
  thread,
  small_cpu_set
};

std::atomic<Request> failing = Request::none;
/// The request that finds this at 0 is refused; so are all after it, if the shortage lasts.
std::atomic<int> grants_left = 0;
bool shortage_lasts = false;

bool is_refused(Request request) {
  if (request != failing) return false;
  const int left = grants_left--;
  if (left > 0 || (left < 0 && !shortage_lasts)) return false;
  errno = ENOMEM;
  return true;
}

/// Uses every kind of memory that a heap has, and checks that what it built is all there.
class Program {
 public:
  void run() {
    attempt([&] { runtime_.emplace("workers=2,nursery=256K"); });
    attempt([&] { roots_.emplace(runtime_->heap, "kept", kept_); });
    build();
    attempt([&] { runtime_->minor(); });
    attempt([&] { runtime_->major(); });
    attempt([&] { kept_[thunk] = force(mutator(), kept_[thunk]); });
    attempt([&] { runtime_->major(); });
    failing = Request::none;
    check();
  }

 private:
  enum Slot { list, large, pinned, thunk, weak, stack, resource, slot_count };
  static constexpr Int length = 100'000;
  static constexpr Int depth = 10'000;

  Mutator& mutator() { return runtime_->mutator; }

  /// A step that fails must say so, leave the heap sound, and work once there is memory.
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::bad_alloc&) {
      const Request request = failing.exchange(Request::none);
      ASSERT_EQ(runtime_ ? runtime_->violations() : "", "");
      step();
      failing = request;
    }
  }

  void build() {
    attempt([&] { kept_[list] = range(mutator(), 1, length); });
    attempt([&] { kept_[large] = make_array(mutator(), 3 * mib / word_size, kept_[list]); });
    attempt([&] { kept_[pinned] = make_pinned<Cell>(mutator(), kept_[list]); });
    attempt([&] { kept_[thunk] = runtime_->successors(depth, integer(0)); });
    attempt([&] { kept_[weak] = make_ephemeron(mutator(), kept_[pinned], kept_[large]); });
    attempt([&] { kept_[resource] = make_resource(mutator(), nullptr, mib, [](void*) {}); });
    attempt([&] { kept_[stack] = runtime_->stack([&](Value v) { return runtime_->give(v); }); });
    attempt([&] { identity_ = identity(mutator(), kept_[list]); });
    for (Int i = 0; i < 5000; ++i)
      attempt([&] { handles_.emplace_back(runtime_->heap, runtime_->cons(i)); });
  }

  void check() {
    EXPECT_EQ(runtime_->violations(), "");
    EXPECT_EQ(sum(kept_[list].as<Cons>()), sum_to(length));
    EXPECT_EQ(kept_[large].as<Array>()->elements().back(), kept_[list]);
    EXPECT_EQ(kept_[pinned].as<Cell>()->value, kept_[list]);
    EXPECT_EQ(kept_[thunk], integer(depth));
    EXPECT_EQ(kept_[weak].as<Ephemeron>()->key(), kept_[pinned]);
    EXPECT_EQ(identity(mutator(), kept_[list]), identity_);
    EXPECT_EQ(resume(mutator(), kept_[stack].as<Stack>(), integer(7)), integer(7));
    for (Int i = 0; const auto& handle : handles_) ASSERT_EQ(handle->head, i++);
  }

  std::optional<LazyRuntime> runtime_;
  std::array<Value, slot_count> kept_;
  std::optional<ExternalRoots> roots_;
  std::deque<Handle<List>> handles_;
  std::uint64_t identity_ = 0;
};

struct Seven : Thunk {
  static Step compute(Mutator& mutator) {
    for (int i = 0; i < 6; ++i) make_raw_array<char>(mutator, 12 * kib);
    return return_value(mutator, integer(7));
  }
  static Code entry;
};
THUNKERY_THUNK(Seven)

/// Forces CAFs, then collects and verifies, all while the shortage may last.
void use_cafs(const char* options) {
  static const std::array cafs{make_static<Seven>(), make_static<Seven>(), make_static<Seven>(),
                               make_static<Seven>(), make_static<Seven>()};
  const Request request = failing.exchange(Request::none);
  Runtime runtime{options};
  Root<> thunks{runtime.mutator};
  for (const Value caf : cafs) thunks = make<Pair>(runtime.mutator, caf, thunks);
  const auto force_all = [&] {
    for (const Value caf : cafs) EXPECT_EQ(force(runtime.mutator, caf), integer(7));
    runtime.major();
  };
  failing = request;
  try {
    force_all();
  } catch (const std::bad_alloc&) {
    // What matters is that all is well once there is memory again.
  }
  failing = Request::none;
  force_all();
  EXPECT_EQ(runtime.violations(), "");
}

/// Returns how many requests it found to refuse.
int refuse_each(
    Request request, bool lasts, const std::function<void()>& program = [] { Program{}.run(); }) {
  shortage_lasts = lasts;
  for (int granted = 0;; ++granted) {
    SCOPED_TRACE(granted);
    grants_left = granted;
    failing = request;
    program();
    if (grants_left >= 0 || testing::Test::HasFailure()) return granted;
  }
}

TEST(Faults, AnyOneMappingMayFail) { EXPECT_GT(refuse_each(Request::mapping, false), 2); }
TEST(Faults, OrAllFromThenOn) { EXPECT_GT(refuse_each(Request::mapping, true), 2); }

TEST(Faults, TheFirstMutatorMayBeRefusedTheFirstChunk) {
  Heap heap{options_from("")};
  const std::array<std::byte, 64> words{};
  const ConservativeRoots roots{heap, words};
  failure(Failure::Cause::loop);  // so that no static is left to be mapped
  grants_left = 0;
  shortage_lasts = true;
  failing = Request::mapping;
  EXPECT_THROW(Mutator{heap}, HeapExhausted);
  failing = Request::none;
  EXPECT_NO_THROW(Mutator{heap});
}

TEST(Faults, MemoryThatCannotBeUnmappedIsStillGivenBack) {
  Runtime runtime{""};
  const Value array = make_array(runtime.mutator, 64 * mib / word_size, integer(1));
  const Address late = array.address() + 56 * mib;
  const auto page = static_cast<Address>(getpagesize());
  grants_left = 0;
  shortage_lasts = true;
  failing = Request::unmapping;
  runtime.major();
  failing = Request::none;
  unsigned char is_resident = 1;
  ASSERT_EQ(mincore(pointer_to<void>(late / page * page), page, &is_resident), 0);
  EXPECT_EQ(is_resident, 0);
}

TEST(Faults, AnyOneSideAllocationMayFail) {
  EXPECT_GT(refuse_each(Request::side_allocation, false), 10);
}
TEST(Faults, OrAllOfThoseFromThenOn) { EXPECT_GT(refuse_each(Request::side_allocation, true), 10); }

TEST(Faults, AShortageSpoilsNoTableAndNoThunk) {
  use_cafs("");  // which makes the statics
  for (const char* options : {"", ",conservative", ",verify,track-allocations",
                              ",profile=/dev/null,profile-interval=64K"}) {
    const std::string all = std::string{"nursery=64K"} + options;
    SCOPED_TRACE(all);
    for (const bool lasts : {false, true})
      EXPECT_GT(refuse_each(Request::side_allocation, lasts, [&] { use_cafs(all.c_str()); }), 3);
  }
}

TEST(Faults, ACollectionAsksTheHostForNoMemory) {
  Runtime runtime{"workers=1"};
  force(runtime.mutator, make_static<Seven>());
  grants_left = 0;
  failing = Request::host_allocation;
  runtime.major();
  failing = Request::none;
  EXPECT_EQ(grants_left, 0);
}

TEST(Faults, ACollectionThatCannotStartAThreadGoesOnAlone) {
  grants_left = 0;
  shortage_lasts = true;
  failing = Request::thread;
  Runtime runtime{"verify,workers=2"};
  const Root lists{runtime.mutator, make_array(runtime.mutator, 10'000)};
  for (std::size_t i = 0; i < lists->size(); ++i) {
    const List list = range(runtime.mutator, 1, 20);
    store(runtime.mutator, lists, i, list);
  }
  runtime.major();
  failing = Request::none;
  EXPECT_LT(grants_left, 0);
  EXPECT_EQ(runtime.statistics().steals, 0U);
  for (const Value list : lists->elements()) ASSERT_EQ(sum(list.as<Cons>()), sum_to(20));
}

TEST(Faults, ProcessorsAreCountedWhereTheKernelKnowsOfThousands) {
  const std::size_t count = gc::usable_cpus();
  grants_left = 0;
  failing = Request::small_cpu_set;
  EXPECT_EQ(gc::usable_cpus(), count);
  failing = Request::none;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;
decltype(sched_getaffinity) __real_sched_getaffinity;
void* __real_mi_malloc(std::size_t bytes);
void* __real_mi_calloc(std::size_t count, std::size_t bytes);

void* __wrap_mmap(void* at, std::size_t bytes, int access, int flags, int file, off_t offset) {
  if (is_refused(Request::mapping)) return MAP_FAILED;  // NOLINT(performance-no-int-to-ptr)
  return __real_mmap(at, bytes, access, flags, file, offset);
}

int __wrap_munmap(void* at, std::size_t bytes) {
  return is_refused(Request::unmapping) ? -1 : __real_munmap(at, bytes);
}

int __wrap_sched_getaffinity(pid_t thread, std::size_t bytes, cpu_set_t* set) {
  if (bytes < 8192 / 8 && is_refused(Request::small_cpu_set)) return -1;
  return __real_sched_getaffinity(thread, bytes, set);
}

void* __wrap_mi_malloc(std::size_t bytes) {
  return is_refused(Request::side_allocation) ? nullptr : __real_mi_malloc(bytes);
}

void* __wrap_mi_calloc(std::size_t count, std::size_t bytes) {
  return is_refused(Request::side_allocation) ? nullptr : __real_mi_calloc(count, bytes);
}

#if SIZE_MAX == UINT32_MAX
#define OPERATOR_NEW(prefix) prefix##Znwj
#else
#define OPERATOR_NEW(prefix) prefix##Znwm
#endif
void* OPERATOR_NEW(__real__)(std::size_t bytes);
void* OPERATOR_NEW(__wrap__)(std::size_t bytes) {
  if (is_refused(Request::host_allocation)) throw std::bad_alloc{};
  return OPERATOR_NEW(__real__)(bytes);
}

// The call is in the C++ library, so the dynamic linker does this one.
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) noexcept {
  if (is_refused(Request::thread)) return EAGAIN;
  const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return real(thread, attributes, start, argument);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace thunkery::test

// A heap or a mutator that ends before what belongs to it, as a static one does at exit().
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

/// Standard error is buffered here, so the text is lost unless the process ends normally.
[[noreturn]] void print_and_exit() {
  static std::array<char, 4096> buffer;
  std::setvbuf(stderr, buffer.data(), _IOFBF, buffer.size());
  std::fputs("all the output", stderr);
  std::exit(0);  // NOLINT(concurrency-mt-unsafe)
}

TEST(LifetimeDeathTest, ExitWithAStaticHeapAndLocalMutatorAndRoots) {
  const auto program = [] {
    static Heap heap{options_from("verify")};
    Mutator mutator{heap};
    const Handle handle{heap, range(mutator, 1, 10)};
    Value registers;
    const ExternalRoots roots{heap, "registers", std::span{&registers, 1}};
    print_and_exit();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "all the output");
}

TEST(LifetimeDeathTest, ExitWithAStaticMutatorFromAThunkOnAnotherStack) {
  const auto program = [] {
    static LazyRuntime runtime;
    const SignalHandler handler{runtime.mutator, SIGUSR1, [](Mutator&, std::uint64_t) {}};
    const Root thunk{runtime.mutator,
                     runtime.stepping([](Value /*held*/) -> Step { print_and_exit(); })};
    const auto evaluate_it = [](Value value) { return evaluate(runtime.mutator, value); };
    const Ref<Stack> stack = runtime.stack(evaluate_it);
    resume(runtime.mutator, stack, thunk);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "all the output");
}

TEST(Lifetime, AHeapsMemoryStaysUntilTheLastThingThatBelongsToItHasGone) {
  for (const bool handle_is_last : {false, true}) {
    auto heap = std::make_unique<Heap>(options_from("verify"));
    auto mutator = std::make_unique<Mutator>(*heap);
    heap.reset();
    EXPECT_EQ(sum(range(*mutator, 1, 200'000)), sum_to(200'000));
    const Value list = range(*mutator, 1, 10);
    auto handle = std::make_unique<Handle<>>(mutator->heap(), list);
    handle_is_last ? mutator.reset() : handle.reset();
    EXPECT_TRUE(looks_like_closure_ptr(list));
    handle_is_last ? handle.reset() : mutator.reset();
    EXPECT_FALSE(looks_like_closure_ptr(list));
  }
}

TEST(Lifetime, AResourceThatOwnsAHandleDoesNotKeepItsHeap) {
  Value list;
  {
    Heap heap;
    Mutator mutator{heap};
    auto* owned = new Handle<>{heap, range(mutator, 1, 10)};
    make_resource(mutator, owned, 0, [](void* data) { delete static_cast<Handle<>*>(data); });
    list = owned->get();
    ASSERT_TRUE(looks_like_closure_ptr(list));
  }
  EXPECT_FALSE(looks_like_closure_ptr(list));
}

}  // namespace
}  // namespace thunkery::test

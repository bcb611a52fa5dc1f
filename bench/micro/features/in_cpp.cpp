// Each feature from C++. in_c.c has the same, in the same order.
#include <cstdlib>
#include <string>
#include <vector>

#include "micro/features/features.h"
#include "thunkery/big_integer.hpp"
#include "thunkery/thunkery.hpp"
#include "workloads/common.hpp"

namespace microbench {
namespace {

using namespace thunkery;  // NOLINT(google-build-using-namespace)
using workloads::Cons;
using workloads::List;

Value new_cell(Mutator& mutator) { return make<Cons>(interruptible(mutator), 1, List{}); }

void make_all_old(Mutator& mutator) {
  collect(mutator, Collection::minor);
  collect(mutator, Collection::minor);
}

Ref<Array> old_array(Mutator& mutator, size_t n) {
  const Root array{mutator, make_array(mutator, n)};
  make_all_old(mutator);
  return array;
}

[[gnu::noinline]] void nest_roots(Mutator& mutator, size_t depth) {
  const Root root{mutator, Value{}};
  if (after_a_turn(depth) != 0) nest_roots(mutator, depth - 1);
}

/// Times `replace(size_t index)` round a ring of `n`, once that is full.
void go_round(size_t n, thk_timer* timer, auto replace) {
  for (size_t i = 0; i < n; ++i) replace(i);
  size_t i = 0;
  REPEAT(timer) replace(i = next_in_ring(i, n));
}

template <class Holder>
void hold_new_cells(Mutator& mutator, size_t n, thk_timer* timer) {
  std::vector<Holder> held(n);
  go_round(n, timer, [&](size_t i) { held[i] = Holder{mutator.heap(), new_cell(mutator)}; });
}

/// Calls `watch(Value key)` on new keys, and keeps the latest `n` and their results.
void watch_new_cells(Mutator& mutator, size_t n, thk_timer* timer, auto watch) {
  const Root kept{mutator, make_array(mutator, 2 * n)};
  go_round(n, timer, [&](size_t i) {
    const Value key = new_cell(mutator);
    store(mutator, kept, 2 * i, key);
    const Value result = watch(key);
    store(mutator, kept, 2 * i + 1, result);
  });
}

struct Ignore : Function<1> {
  static Value call(Mutator& /*mutator*/, Value key) { return key; }
  static Code entry;
};
THUNKERY_FUNCTION(Ignore)

struct Increment : Frame {
  static Code entry;
};
THUNKERY_ENTRY(Increment, mutator, value) {
  pop<Increment>(mutator);
  return return_value(mutator, Value::integer(value.as_integer() + 1));
}

struct Successor : Thunk {
  Value inner;
  Step compute(Mutator& mutator) const { return evaluate_for<Increment>(mutator, inner); }
  static Code entry;
};
THUNKERY_THUNK(Successor)

/// Calls `function` on one less and on itself, until that is 0.
struct CountDown : Function<2> {
  static Step call(Mutator& mutator, Value function, Value n) {
    if (n == Value::integer(0)) return return_value(mutator, n);
    return thunkery::call(mutator, function, function, Value::integer(n.as_integer() - 1));
  }
  static Code entry;
};
THUNKERY_FUNCTION(CountDown)

struct Echo : Frame {
  static Code entry;
};
THUNKERY_ENTRY(Echo, mutator, value) {
  pop<Echo>(mutator);
  push<Echo>(keeping(mutator, value));
  return suspend(mutator, value);
}

struct StartEcho : Function<1> {
  static Step call(Mutator& mutator, Value value) {
    push<Echo>(keeping(mutator, value));
    return return_value(mutator, value);
  }
  static Code entry;
};
THUNKERY_FUNCTION(StartEcho)

void on_big_integers(Mutator& mutator, size_t digits, thk_timer* timer, auto operation) {
  const Root a{mutator, big::parse(mutator, std::string(digits, '7'))};
  const Root b{mutator, big::parse(mutator, std::string(digits * 3 / 4, '7'))};
  REPEAT(timer) operation(a.get(), b.get());
}

List old_list(Mutator& mutator, size_t n) {
  const Root list{mutator, workloads::range(mutator, 1, static_cast<Int>(n))};
  make_all_old(mutator);
  return list;
}

}  // namespace

#define FEATURE(name) void in_cpp::name(Mutator& mutator, size_t n, thk_timer* timer)

FEATURE(list) { REPEAT(timer) workloads::range(mutator, 1, static_cast<Int>(n)); }

FEATURE(run_time_table) {
  const Info info = make_table({.name = "Block", .layout = PointersFirst{n}});
  std::vector<Value> fields(n);
  REPEAT(timer) make_closure(mutator, info, fields);
}

FEATURE(blank) {
  const Info info = make_table({.name = "Block", .layout = PointersFirst{n}});
  REPEAT(timer) {
    const std::optional<Blank> quick = try_make_blank(mutator, info, n);
    Value* fields = quick ? quick->fields : make_blank(mutator, info, n).fields;
    for (size_t i = 0; i < n; ++i) fields[i] = Value{};
  }
}

FEATURE(array) { REPEAT(timer) make_array(mutator, n); }

FEATURE(array_store) {
  const Root old{mutator, old_array(mutator, n)};
  const Value young = new_cell(mutator);
  size_t index = 0;
  REPEAT(timer) store(mutator, old.get(), index = (index + 7919) & (n - 1), young);
}

FEATURE(array_fill) {
  const Root old{mutator, old_array(mutator, n)};
  const Value young = new_cell(mutator);
  REPEAT(timer) fill(mutator, old.get(), 0, n, young);
}

FEATURE(array_copy) {
  const Root old{mutator, old_array(mutator, n)};
  const std::vector<Value> source(n, new_cell(mutator));
  REPEAT(timer) copy(mutator, old.get(), 0, source);
}

FEATURE(pinned_bytes) { REPEAT(timer) make_raw_array<char>(mutator, n, Placement::pinned); }

FEATURE(root) { REPEAT(timer) nest_roots(mutator, n); }

FEATURE(handle) { hold_new_cells<Handle<>>(mutator, n, timer); }

FEATURE(shared_handle) {
  use_on_another_thread(&mutator.registers());
  handle(mutator, n, timer);
}

FEATURE(pinning) { hold_new_cells<Pin<>>(mutator, n, timer); }

FEATURE(stable_pointer) {
  std::vector<void*> held(n);
  go_round(n, timer, [&](size_t i) {
    if (held[i] != nullptr) StablePointer::from_token(held[i]).free();
    held[i] = StablePointer{mutator.heap(), new_cell(mutator)}.token();
  });
}

FEATURE(ephemeron) {
  watch_new_cells(mutator, n, timer, [&](Value key) { return make_weak(mutator, key); });
}

FEATURE(finalizer) {
  const Value ignore = make_static<Ignore>();
  watch_new_cells(mutator, n, timer, [&](Value key) {
    add_finalizer(mutator, key, ignore);
    return Value{};
  });
}

FEATURE(resource) {
  watch_new_cells(mutator, n, timer, [&](Value /*key*/) {
    return make_resource(mutator, nullptr, 64, [](void* /*data*/) {});
  });
}

FEATURE(first_identity) {
  watch_new_cells(mutator, n, timer,
                  [&](Value key) { return Value::integer(identity(mutator, key) != 0 ? 1 : 0); });
}

FEATURE(thunk) {
  REPEAT(timer) {
    Value chain;
    for (size_t i = 0; i < n; ++i) chain = make<Successor>(mutator, chain);
    force(mutator, chain);
  }
}

FEATURE(tail_call) {
  const Value function = make_static<CountDown>();
  REPEAT(timer) apply(mutator, function, function, Value::integer(static_cast<Int>(n - 1)));
}

FEATURE(exception) {
  REPEAT(timer) {
    run(mutator, [&] {
      push_handler<Increment>(mutator);
      for (size_t i = 0; i < n; ++i) push<Increment>(mutator);
      return raise(mutator, Value{});
    });
  }
}

FEATURE(new_stack) {
  const Value start = make_static<StartEcho>();
  const Root stacks{mutator, make_array(mutator, n)};
  go_round(n, timer, [&](size_t i) {
    const Ref<Stack> stack = make_stack(mutator, start);
    store(mutator, stacks, i, stack);
    resume(mutator, stack, Value{});
  });
}

FEATURE(stack_switch) {
  const Value start = make_static<StartEcho>();
  const Root stacks{mutator, make_array(mutator, n)};
  for (size_t i = 0; i < n; ++i) {
    const Value stack = make_stack(mutator, start);
    store(mutator, stacks, i, stack);
  }
  go_round(n, timer, [&](size_t i) { resume(mutator, stacks->at(i).as<Stack>(), Value{}); });
}

FEATURE(big_add) {
  on_big_integers(mutator, n, timer, [&](Value a, Value b) { big::add(mutator, a, b); });
}

FEATURE(big_multiply) {
  on_big_integers(mutator, n, timer, [&](Value a, Value b) { big::multiply(mutator, a, b); });
}

FEATURE(big_divide) {
  on_big_integers(mutator, n, timer, [&](Value a, Value b) { big::quot(mutator, a, b); });
}

FEATURE(foreign_call_out) {
  const Root cells{mutator, old_list(mutator, n)};
  int (*volatile function)(int) = std::abs;
  REPEAT(timer) foreign_call(mutator, [&] { return function(1); });
}

FEATURE(callback) {
  const Root cells{mutator, old_list(mutator, n)};
  const ForeignCall outside{mutator};
  REPEAT(timer) { const Callback inside{mutator.heap()}; }
}

FEATURE(minor_collection) {
  const Root cells{mutator, old_list(mutator, n)};
  REPEAT(timer) collect(mutator, Collection::minor);
}

FEATURE(major_collection) {
  const Root cells{mutator, old_list(mutator, n)};
  REPEAT(timer) collect(mutator);
}

FEATURE(verifier) {
  const Root cells{mutator, old_list(mutator, n)};
  REPEAT(timer) {
    if (!verify(mutator.heap()).empty()) std::abort();
  }
}

}  // namespace microbench

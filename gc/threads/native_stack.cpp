#include "gc/threads/native_stack.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "gc/system/annotations.hpp"
#include "thunkery/errors.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// Empty if the system cannot say.
AddressRange stack_of_this_thread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {address_of(low), address_of(low) + size};
}

const AddressRange& own_stack() {
  static constinit thread_local std::optional<AddressRange> range;
  if (!range) range = stack_of_this_thread();
  return *range;
}

/// The main thread's stack is mapped only as far as it has grown.
AddressRange mapped_part_of(AddressRange stack) {
  const auto page = static_cast<Address>(sysconf(_SC_PAGESIZE));
  Address low = (stack.begin + page - 1) / page;
  for (Address high = (stack.end - 1) / page; low < high;) {
    const Address middle = low + (high - low) / 2;
    const bool is_mapped =
        msync(pointer_to<void>(middle * page), stack.end - middle * page, MS_ASYNC) == 0;
    is_mapped ? high = middle : low = middle + 1;
  }
  return {low * page, stack.end};
}

}  // namespace

bool native_stack_is_nearly_full() {
  const AddressRange& stack = own_stack();
  const std::size_t margin = std::min<std::size_t>(stack.bytes() / 4, 256U << 10U);
  return address_of(__builtin_frame_address(0)) - stack.begin < margin;
}

__attribute__((no_sanitize("address", "thread"))) void read_foreign_words(Address from,
                                                                          std::span<Word> to) {
  const Unreported unreported;
  // Volatile, or this would become a call of memcpy, which sanitizers intercept.
  const volatile Word* words = pointer_to<const Word>(from);
  Word* const copy = to.data();
  for (std::size_t i = 0, count = to.size(); i < count; ++i) copy[i] = words[i];
  mark_in_use(address_of(copy), to.size_bytes());
}

NativeStack::NativeStack(const NativeRanges& coroutines, const thk_mutator& registers)
    : coroutines_{coroutines}, registers_{registers}, own_{own_stack()} {}

void NativeStack::save() noexcept try {
  saved_.clear();
  visit_running_stack([&](AddressRange range) {
    const std::size_t words = range.bytes() / word_size;
    saved_.resize(saved_.size() + words);
    read_foreign_words(range.begin, std::span{saved_}.last(words));
  });
} catch (const std::bad_alloc&) {
  position_ = Position::not_saved;
}

void NativeStack::visit(bool is_current, Visit visit) {
  if (is_current) {
    visit_running_stack(visit);
  } else {
    visit({address_of(saved_.data()), address_of(saved_.data() + saved_.size())});
  }
  switch (position_) {
    case Position::own_stack:
      return;
    case Position::coroutine:
      return visit(mapped_part_of(own_));
    case Position::unknown_stack:
      throw std::logic_error{
          "thunkery: with conservative roots, a mutator is running on a stack that its thread did "
          "not start with; register that stack with ConservativeRoots"};
    case Position::not_saved:
      throw HeapExhausted{
          "thunkery: there was no memory to save the native stack of a thread, so the heap cannot "
          "be collected until that thread goes on"};
  }
}

[[gnu::noinline]] void NativeStack::visit_running_stack(Visit visit) {
  // Puts every register that a caller may be using into this frame, which must then stay.
  __builtin_unwind_init();
  visit_from_here(visit);
  asm volatile("" : : : "memory");
}

[[gnu::noinline]] void NativeStack::visit_from_here(Visit visit) {
  const Address here = address_of(__builtin_frame_address(0)) / word_size * word_size;
  // A coroutine's stack may be an array on the thread's own.
  const std::optional<AddressRange> coroutine = coroutines_.around(here);
  position_ = coroutine             ? Position::coroutine
              : own_.contains(here) ? Position::own_stack
                                    : Position::unknown_stack;
  if (position_ == Position::unknown_stack) return;
  const auto visit_frames = [&](Address begin, Address end) {
    visit({begin, end});
    for_each_fake_frame(begin, end, [&](Address first, Address last) { visit({first, last}); });
  };
  AddressRange rest{here, coroutine.value_or(own_).end};
  for (const auto* library = registers_.library_frames; library != nullptr;
       library = library->outer) {
    const Address top = library->callout != 0 ? library->callout : here;
    // The calls that were made on another of the thread's stacks are not on this one.
    if (!rest.contains(top) || !rest.contains(library->entry) || top > library->entry) continue;
    visit_frames(rest.begin, top);
    rest.begin = library->entry;
  }
  visit_frames(rest.begin, rest.end);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// c/heap.h and c/safe_point.h.
#include "gc/c/conversions.hpp"
#include "gc/heap_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

void check_reservation(std::size_t bytes) {
  if (bytes <= detail::max_small_size && bytes % word_size == 0) return;
  throw std::length_error{
      absl::StrFormat("thunkery: one check covers whole words, and at most %d bytes, not %d",
                      detail::max_small_size, bytes)};
}

}  // namespace

THK_BEGIN_DECLARATIONS

thk_heap* thk_heap_create(const char* options) {
  return called_from_c<thk_heap*>([&] {
    auto* heap = new Heap{Options::parse(text_or_empty(options))};
    heap->core().language = Language::c;
    return to_c(heap);
  });
}

void thk_heap_destroy(thk_heap* heap) { delete from_c(heap); }

thk_mutator* thk_mutator_create(thk_heap* heap) {
  return called_from_c<thk_mutator*>([&] { return &(new Mutator{checked(heap)})->registers(); });
}

void thk_mutator_destroy(thk_mutator* mutator) {
  if (mutator != nullptr) delete &from_c(mutator);
}

thk_heap* thk_heap_of(thk_mutator* mutator) { return to_c(&from_c(mutator).heap()); }

[[gnu::noinline]] bool thk_collect(thk_mutator* mutator, thk_collection collection) {
  return safe_point_from_c<bool>(mutator, [&] {
    collect(from_c(mutator), collection == THK_MINOR       ? Collection::minor
                             : collection == THK_SHRINKING ? Collection::shrinking
                                                           : Collection::major);
  });
}

bool thk_check_abi(const char* fingerprint) {
  return called_from_c<bool>([&] { check_abi(text_or_empty(fingerprint)); });
}

[[gnu::noinline]] bool thk_reserve_slowly(thk_mutator* mutator, size_t bytes,
                                          bool is_interruptible) {
  return safe_point_from_c<bool>(mutator, [&] {
    check_reservation(bytes);
    mutator->hp =
        detail::claim_slowly(from_c(mutator), {}, bytes, Placement::movable,
                             is_interruptible ? Interrupts::served : Interrupts::deferred);
  });
}

[[gnu::noinline]] bool thk_reserve_stack_slowly(thk_mutator* mutator, size_t bytes) {
  return safe_point_from_c<bool>(mutator, [&] {
    check_reservation(bytes);
    detail::push_slowly(from_c(mutator), {}, bytes);
  });
}

[[gnu::noinline]] bool thk_poll_slowly(thk_mutator* mutator) {
  return safe_point_from_c<bool>(mutator, [&] { detail::poll_slowly(from_c(mutator), {}); });
}

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT

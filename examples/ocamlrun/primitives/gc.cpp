// The Gc module, on the heap's own collections and counters.
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

using thunkery::Collection;

/// In Gc.control.
constexpr std::size_t stack_limit_field = 5;

std::uint64_t in_words(std::uint64_t bytes) { return bytes / word_size; }
double in_real_words(std::uint64_t bytes) { return static_cast<double>(in_words(bytes)); }

template <Collection Extent>
void collect_and_finalise(Runtime& runtime) {
  collect(runtime.mutator, Extent);
  runtime.serve_interrupts();
}

/// The second collection frees what only the finalisers had kept.
void collect_fully(Runtime& runtime) {
  collect_and_finalise<Collection::major>(runtime);
  collect_and_finalise<Collection::major>(runtime);
}

double minor_words(Runtime& runtime) {
  return in_real_words(runtime.heap.statistics().allocated_bytes);
}

/// Everything is born young, so this is also what the old generation has been given.
double promoted_words(const thunkery::Statistics& s) {
  return in_real_words(s.copied_bytes + s.promoted_in_place_bytes);
}

Value counters(Runtime& runtime) {
  const double promoted = promoted_words(runtime.heap.statistics());
  return make_record(runtime.mutator, minor_words(runtime), promoted, promoted);
}

/// Gc.stat. What describes OCaml's free list or its compactor is 0.
Value quick_stat(Runtime& runtime) {
  const thunkery::Statistics s = runtime.heap.statistics();
  const std::uint64_t heap_words = in_words(s.footprint_bytes);
  const std::uint64_t live_words = std::min(in_words(s.live_bytes), heap_words);
  return make_record(runtime.mutator, minor_words(runtime), promoted_words(s), promoted_words(s),
                     s.minor_collections + s.promotions_in_place, s.major_collections, heap_words,
                     /*heap_chunks=*/0, live_words, /*live_blocks=*/0, heap_words - live_words,
                     /*free_blocks=*/0, /*largest_free=*/0, /*fragments=*/0, /*compactions=*/0,
                     in_words(s.peak_footprint_bytes), runtime.stack.used_words(),
                     /*forced_major_collections=*/0);
}

/// Only a major collection measures what is alive.
Value full_stat(Runtime& runtime) {
  collect(runtime.mutator, Collection::major);
  return quick_stat(runtime);
}

Value get_control(Runtime& runtime) {
  Mutator& mutator = runtime.mutator;
  if (runtime.gc_control.get().is_immediate()) {
    // OCaml's defaults.
    runtime.gc_control = make_record(mutator, 262'144, 15, 120, 0, 500, 0, 2, 1, 44, 100, 8192);
  }
  const Value control = duplicate(mutator, runtime.gc_control);
  set_field(mutator, control, stack_limit_field, integer(runtime.stack.limit_words()));
  return control;
}

void set_control(Runtime& runtime, Value control) {
  runtime.stack.set_limit_words(as_index(field_at(control, stack_limit_field)));
  runtime.gc_control = duplicate(runtime.mutator, control);
}

template <Finalisers::Given Argument>
void finalise(Runtime& runtime, Rooted function, Rooted value) {
  runtime.finalisers.add(function, value, Argument);
}

}  // namespace

void add_gc_primitives(Primitives& primitives) {
  primitives.add<collect_and_finalise<Collection::minor>>("caml_gc_minor");
  primitives.add<collect_and_finalise<Collection::major>>("caml_gc_major");
  // Marking is not incremental, so a slice is the minor collection that OCaml starts one with. The
  // unit that this returns is the 0 that OCaml does.
  primitives.add<collect_and_finalise<Collection::minor>>("caml_gc_major_slice");
  primitives.add<collect_fully>("caml_gc_full_major");
  primitives.add<collect_fully>("caml_gc_compaction");

  primitives.add<minor_words>("caml_gc_minor_words");
  primitives.add<counters>("caml_gc_counters");
  primitives.add<quick_stat>("caml_gc_quick_stat");
  primitives.add<full_stat>("caml_gc_stat");
  primitives.add<get_control>("caml_gc_get");
  primitives.add<set_control>("caml_gc_set");

  primitives.add<finalise<Finalisers::Given::the_value>>("caml_final_register");
  primitives.add<finalise<Finalisers::Given::nothing>>("caml_final_register_called_without_value");
  primitives.add("caml_final_release", [](Runtime& runtime) { runtime.finalisers.release(); });

  primitives.add("caml_ensure_stack_capacity",
                 [](Runtime& runtime, std::size_t words) { runtime.stack.require_room(words); });
}

}  // namespace ocamlrun

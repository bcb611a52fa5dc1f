// The name of each invariant, and the usual cause and cure of its failure.
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

struct Explanation {
  std::string_view name;
  std::string_view cause;
  /// Empty if `cause` names nothing of the C++ API.
  std::string_view cause_in_c{};
};

Explanation explain(Invariant invariant) {
  switch (invariant) {
    case Invariant::null_pointer:
      return {
          "null-pointer",
          "zeroed memory was used as a value; initialise it with Value{}, which is an immediate",
          "zeroed memory was used as a value; initialise it with thk_integer(0), which is an "
          "immediate"};
    case Invariant::wild_pointer:
      return {"wild-pointer",
              "raw bits were stored where a value belongs, or a static was never registered; "
              "declare the field raw, or use register_static",
              "raw bits were stored where a value belongs, or a static was never registered; leave "
              "the field out of the list in THK_CONSTRUCTOR, or use thk_register_static"};
    case Invariant::misaligned_pointer:
      return {"misaligned-pointer",
              "bytes were added to a value; keep the value and an offset apart"};
    case Invariant::interior_pointer:
      return {"interior-pointer",
              "pointer arithmetic, or a pointer in no root whose memory has been reused; keep the "
              "value and an index apart; protect finds the second cause"};
    case Invariant::stale_pointer:
      return {
          "stale-pointer",
          "the pointer was held across a safe point in no root; use Root or keeping()",
          "the pointer was held across a safe point in no root; use thk_root_push or THK_KEEPING"};
    case Invariant::foreign_pointer:
      return {"foreign-pointer",
              "a value from one heap was used with the mutator of another; copy the data, or make "
              "it static"};
    case Invariant::uninitialised_field:
      return {
          "uninitialised-field",
          "a closure that was built by hand was left unfinished; fill it with immediates first"};
    case Invariant::hidden_pointer:
      return {"hidden-pointer",
              "the layout declares a value as raw, unless the number looks like one by chance; "
              "declare it a Value",
              "the layout declares a value as raw, unless the number looks like one by chance; "
              "make it a thk_value, and list it in THK_CONSTRUCTOR or its like"};
    case Invariant::wrong_constructor_tag:
      return {"wrong-constructor-tag",
              "the pointer was built by hand or read as another constructor, or is stale and its "
              "memory has been reused; test with matches<T>() before as<T>()",
              "the pointer was built by hand or read as another constructor, or is stale and its "
              "memory has been reused; test with THK_MATCHES before THK_AS"};
    case Invariant::wrong_arity_tag:
      return {"wrong-arity-tag",
              "the pointer was built by hand, or with another function's arity; take it from "
              "closure->value()",
              "the pointer was built by hand, or with another function's arity; use the one that "
              "THK_MAKE gave"};
    case Invariant::tagged_thunk:
      return {"tagged-thunk",
              "a thunk was read as its value without being forced; call force before as<T>()",
              "a thunk was given a tag without being forced; call thk_force before THK_AS"};
    case Invariant::missing_tag:
      return {"missing-tag",
              "a plain value was written into the field by hand; use as<T>() or store_field",
              "a pointer with no tag was written into a field that needs one; store what thk_peek "
              "gives"};
    case Invariant::missed_field_barrier:
      return {"missed-field-barrier", "the field was written directly; use store()",
              "the field was written directly; use thk_store"};
    case Invariant::missed_array_barrier:
      return {"missed-array-barrier",
              "the element was written directly or by memcpy; use store(), copy() or fill()",
              "the element was written directly or by memcpy; use thk_store, thk_copy or thk_fill"};
    case Invariant::missed_update_barrier:
      return {"missed-update-barrier",
              "the thunk's state was written directly; return the value to its update frame"};
    case Invariant::missed_root_barrier:
      return {"missed-root-barrier",
              "a root or a frame under the top was written through a raw pointer; assign to the "
              "Root or Handle",
              "a root or a frame under the top was written through a raw pointer; use thk_root_set "
              "or thk_handle_set"};
    case Invariant::forwarding_header:
      return {"forwarding-header",
              "a pointer with tag 1 was written over the header, or the closure was copied during "
              "a collection; look for a store at offset 0"};
    case Invariant::invalid_info_table:
      return {"invalid-info-table",
              "the header was overwritten, or never written; track-allocations shows where it was "
              "allocated"};
    case Invariant::unregistered_info_table:
      return {
          "unregistered-info-table",
          "a compiler's table was used without being registered; use what register_table returns",
          "a compiler's table was used without being registered; use what thk_register_table "
          "returns"};
    case Invariant::displaced_info_table:
      return {"displaced-info-table",
              "the linker gave a shared library's symbol a second address in the executable; "
              "compile with -fPIC, or use THUNKERY_SHARED_TABLE",
              "the linker gave a shared library's symbol a second address in the executable; "
              "compile with -fPIC"};
    case Invariant::write_past_end:
      return {"write-past-end",
              "an index was out of range, a string's terminator had no room, or the closure was "
              "built with another's size; use at() "
              "or store(), which check",
              "an index was out of range, a string's terminator had no room, or the closure was "
              "built with another's size; check against thk_length"};
    case Invariant::closure_overrun:
      return {"closure-overrun",
              "its length or its header was overwritten; look for a store at a negative index"};
    case Invariant::misaligned_closure:
      return {"misaligned-closure",
              "it was placed by hand, without the padding that it needs; allocate it with make or "
              "make_closure",
              "it was placed by hand, without the padding that it needs; allocate it with THK_MAKE "
              "or thk_make_closure"};
    case Invariant::frame_layout:
      return {"frame-layout",
              "the frame was pushed, or one under it was popped, with a size or a layout that is "
              "not its table's; derive both from "
              "one description"};
    case Invariant::wrong_frame_size:
      return {"wrong-frame-size",
              "a frame was popped with another's size, or a function took more or fewer arguments "
              "than its arity; use pop<T>()",
              "a frame was popped with another's size, or a function took more or fewer arguments "
              "than its arity; use THK_POP, and give thk_pop_arguments the arity"};
    case Invariant::reservation_overrun:
      return {"reservation-overrun",
              "more closures were put in a reservation than it was made for; use reserve(), which "
              "checks each",
              "more closures were put in a reservation than it was made for; give THK_RESERVE the "
              "sum of THK_BYTES for every THK_PUT"};
    case Invariant::blackhole_owner:
      return {"blackhole-owner",
              "a thunk's state was written directly, or an update frame was popped by hand; leave "
              "both to the library"};
    case Invariant::indirection_cycle:
      return {"indirection-cycle",
              "a thunk's state was written directly; return the value to its update frame"};
    case Invariant::invalid_partial_application:
      return {"invalid-partial-application",
              "its fields were written to, or the arity of its function was changed; make a new "
              "function instead"};
    case Invariant::static_points_into_heap:
      return {"static-points-into-heap",
              "a static closure was written to, so the heap does not know of this pointer; use a "
              "CAF or a Handle",
              "a static closure was written to, so the heap does not know of this pointer; use a "
              "CAF or thk_handle_create"};
    case Invariant::invalid_srt:
      return {"invalid-srt",
              "the variable holds a heap closure, or has been destroyed; hold a heap closure in a "
              "Handle",
              "the variable holds a heap closure, or has been destroyed; hold a heap closure with "
              "thk_handle_create"};
    case Invariant::caf_missing_from_srt:
      return {"caf-missing-from-srt",
              "the code's SRT leaves it out, so it is computed again; add it to that code's Srt",
              "the code's SRT leaves it out, so it is computed again; add it to that code's "
              "thk_srt_create"};
    case Invariant::freed_handle:
      return {"freed-handle",
              "a Handle was used after its end, or copied as bytes; move it, and do not outlive it",
              "a handle was used after thk_handle_destroy, or destroyed twice; give it one owner"};
    case Invariant::freed_stable_pointer:
      return {"freed-stable-pointer",
              "its token was kept after it was freed, or freed twice; give the token one owner"};
    case Invariant::use_in_foreign_call:
      return {"use-in-foreign-call",
              "foreign code called back without coming in again; make a Callback first",
              "foreign code called back without coming in again; call thk_reenter or "
              "thk_callback_create first"};
    case Invariant::wrong_thread:
      return {"wrong-thread",
              "a mutator belongs to the thread that made it; give each thread its own Mutator, or "
              "use a Callback on the heap",
              "a mutator belongs to the thread that made it; call thk_mutator_create or "
              "thk_callback_create on each thread"};
    case Invariant::side_record:
      return {"side-record",
              "the closure was copied, built by hand or written to; make it only with its own "
              "function"};
    case Invariant::block_accounting:
      return {"block-accounting",
              "a stray write reached Thunkery's own tables, or it has a fault; run under "
              "AddressSanitizer"};
  }
  __builtin_unreachable();
}

}  // namespace

std::string_view name(Invariant invariant) { return explain(invariant).name; }

std::string_view likely_cause(Invariant invariant, Language language) {
  const Explanation explanation = explain(invariant);
  const bool differs = language == Language::c && !explanation.cause_in_c.empty();
  return differs ? explanation.cause_in_c : explanation.cause;
}

bool is_warning(Invariant invariant) {
  return invariant == Invariant::hidden_pointer || invariant == Invariant::caf_missing_from_srt;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

// c/roots.h and c/weak.h.

#include "gc/c/conversions.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

THK_BEGIN_DECLARATIONS

uintptr_t thk_push_root_slowly(thk_mutator* mutator) {
  return called_from_c<uintptr_t>([&] { return detail::push_root_slowly(from_c(mutator)); });
}

thk_mark thk_mark_roots(thk_mutator* mutator) {
  // Not an empty segment or a root that has ended, which a later pop may drop.
  gc::FramePosition top = from_c(mutator).core().machine().stack().top();
  while (gc::is_any_of<gc::LinkFrame, gc::EndedRootFrame>(top.frame())) top.advance();
  return {top.address, address_of(top.segment), mutator->kept};
}

void thk_unwind_to(thk_mutator* mutator, thk_mark mark) {
  from_c(mutator).core().machine().stack().unwind_to(
      {pointer_to<gc::StackSegment>(mark.segment), mark.sp});
  mutator->kept = mark.kept;
}

thk_handle* thk_handle_create(thk_heap* heap, thk_value value) {
  return called_from_c<thk_handle*>([&] {
    Value* slot = detail::acquire_handle(checked(heap));
    detail::set_handle(*slot, value);
    return reinterpret_cast<thk_handle*>(slot);
  });
}

void thk_handle_destroy(thk_handle* handle) {
  if (handle != nullptr) detail::release_handle(reinterpret_cast<Value*>(handle));
}

thk_pin* thk_pin_create(thk_heap* heap, thk_value value) {
  return called_from_c<thk_pin*>(
      [&] { return reinterpret_cast<thk_pin*>(detail::pin(checked(heap), value)); });
}

void thk_pin_destroy(thk_pin* pin) {
  if (pin != nullptr) detail::unpin(reinterpret_cast<Value*>(pin));
}

void* thk_stable_create(thk_heap* heap, thk_value value) {
  return called_from_c<void*>([&] {
    return (heap != nullptr ? StablePointer{checked(heap), value} : StablePointer{Value{value}})
        .token();
  });
}

thk_value thk_stable_get(void* stable) {
  return called_from_c<thk_value>([&] { return StablePointer::from_token(stable).get(); });
}

bool thk_stable_free(void* stable) {
  return called_from_c<bool>([&] { StablePointer::from_token(stable).free(); });
}

thk_roots* thk_roots_create(thk_heap* heap, const char* name, thk_value* values, size_t count) {
  return called_from_c<thk_roots*>([&] {
    return to_c(new ExternalRoots{checked(heap), std::string{text_or_empty(name)},
                                  from_c(given(values, count), count)});
  });
}

thk_roots* thk_roots_create_callback(thk_heap* heap, const char* name,
                                     void (*show)(thk_visitor*, void*), void* data) {
  return called_from_c<thk_roots*>([&] {
    std::function<void(RootVisitor&)> callback;
    if (show != nullptr) callback = [=](RootVisitor& visitor) { show(to_c(&visitor), data); };
    return to_c(
        new ExternalRoots{checked(heap), std::string{text_or_empty(name)}, std::move(callback)});
  });
}

void thk_visit(thk_visitor* visitor, thk_value* values, size_t count) {
  (*from_c(visitor))(from_c(values, count));
}

void thk_roots_destroy(thk_roots* roots) { delete from_c(roots); }

thk_conservative* thk_conservative_create(thk_heap* heap, const void* start, size_t bytes) {
  return called_from_c<thk_conservative*>([&] {
    return to_c(new ConservativeRoots{checked(heap),
                                      {static_cast<const std::byte*>(given(start, bytes)), bytes}});
  });
}

void thk_conservative_skip_below(thk_conservative* range, const void* address) {
  from_c(range)->skip_below(address);
}

void thk_conservative_destroy(thk_conservative* range) { delete from_c(range); }

[[gnu::noinline]] thk_value thk_make_ephemeron(thk_mutator* mutator, thk_value key,
                                               thk_value value) {
  return safe_point_from_c<thk_value>(mutator,
                                      [&] { return make_ephemeron(from_c(mutator), key, value); });
}

bool thk_read_ephemeron(thk_value ephemeron, thk_value* key, thk_value* value) {
  const Ephemeron& read = *Value{ephemeron}.as<Ephemeron>();
  if (!read.key()) return false;
  if (key != nullptr) *key = *read.key();
  if (value != nullptr) *value = *read.value();
  return true;
}

[[gnu::noinline]] bool thk_add_finalizer(thk_mutator* mutator, thk_value key, thk_value function) {
  return safe_point_from_c<bool>(mutator, [&] { add_finalizer(from_c(mutator), key, function); });
}

[[gnu::noinline]] thk_value thk_make_resource(thk_mutator* mutator, void* data, size_t bytes,
                                              void (*release)(void*)) {
  return safe_point_from_c<thk_value>(
      mutator, [&] { return make_resource(from_c(mutator), data, bytes, release); });
}

void* thk_resource_data(thk_value resource) { return Value{resource}.as<Resource>()->data; }

[[gnu::noinline]] bool thk_set_external_bytes(thk_mutator* mutator, thk_value resource,
                                              size_t bytes) {
  return safe_point_from_c<bool>(
      mutator, [&] { set_external_bytes(from_c(mutator), checked<Resource>(resource), bytes); });
}

bool thk_release(thk_mutator* mutator, thk_value resource) {
  return called_from_c<bool>([&] { release(from_c(mutator), checked<Resource>(resource)); });
}

uint64_t thk_identity(thk_mutator* mutator, thk_value value) {
  return called_from_c<uint64_t>([&] { return identity(from_c(mutator), value); });
}

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT

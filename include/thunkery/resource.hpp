// Memory, or anything else, that a closure holds outside the heap.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "thunkery/constructor.hpp"
#include "thunkery/safe_point.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Frees what a resource holds. It must not throw or use the heap.
using Release = void(void* data);

/// Owns `data`. Whatever uses that data should point to the resource.
struct Resource : detail::OfKind<Kind::opaque> {
  /// Null once it has been released.
  void* data;
  /// For the library's own use.
  gc::ResourceRecord* record;
};

namespace detail {
Ref<Resource> new_resource(Mutator& mutator, std::span<Value> nothing, void* data,
                           std::size_t bytes, Release* release);
void resize_resource(Mutator& mutator, std::span<Value> resource, std::size_t bytes);
}  // namespace detail

/// Declares `bytes` outside the heap, which bring the next collection nearer as if they had been
/// allocated. `release(data)` is called exactly once: after the resource has died, by poll(),
/// make_resource() or set_external_bytes(); when the heap and its mutators are gone; or now, if
/// this throws.
Ref<Resource> make_resource(Site auto&& site, void* data, std::size_t bytes, Release* release) {
  static_assert(decltype(detail::safe_point(site))::interrupts == Interrupts::deferred,
                "An interrupt handler that threw would leave the data with no owner.");
  return detail::call_keeping<detail::new_resource>(site, std::array<Value, 0>{}, data, bytes,
                                                    release);
}

/// Changes what a resource declares. A safe point.
void set_external_bytes(Site auto&& site, Ref<Resource> resource, std::size_t bytes) {
  detail::call_keeping<detail::resize_resource>(site, std::array<Value, 1>{resource}, bytes);
}

/// Releases it now, if that has not been done.
void release(Mutator& mutator, Ref<Resource> resource);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

// Resources and identities, as the embedder makes them.
#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>

#include <stdexcept>

#include "closures/errors.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "thunkery/identity.hpp"
#include "thunkery/resource.hpp"
#include "thunkery/thunk.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

/// So that no sum of them can wrap around.
constexpr std::uint64_t max_external_bytes = std::uint64_t{1} << 44U;

/// Before `bytes` more are declared, so that the newcomer is not aged by its own collection.
void make_way_for(Mutator& mutator, std::uint64_t bytes) {
  gc::HeapCore& heap = mutator.core().heap();
  if (bytes > max_external_bytes) {
    throw std::length_error{absl::StrFormat(
        "thunkery: a resource cannot declare %d bytes; the most is %d", bytes, max_external_bytes)};
  }
  heap.resources.release_dead();
  if (bytes == 0) return;
  // A major collection costs about what is alive in the heap, so that much may build up first.
  const std::size_t slack = std::max(heap.sizing.live_bytes(), gc::Sizing::base_footprint);
  if (const auto extent = heap.resources.collection_due(heap.sizing.nursery_bytes(), slack)) {
    mutator.core().collect(*extent);
    heap.resources.release_dead();
  }
}

gc::ResourceRecord& record_of(Ref<Resource> resource) {
  if (resource) return *resource->record;
  throw std::invalid_argument{"thunkery: an immediate was given where a resource is needed"};
}

}  // namespace

Ref<Resource> detail::new_resource(Mutator& mutator, std::span<Value> /*nothing*/, void* data,
                                   std::size_t bytes, Release* release) {
  if (release == nullptr)
    throw std::invalid_argument{"thunkery: a resource needs a release function"};
  absl::Cleanup release_on_failure = [&] { release(data); };
  gc::HeapCore& heap = mutator.core().heap();
  make_way_for(mutator, bytes);
  Ref<Resource> resource;
  try {
    resource = make<Resource>(mutator, data, nullptr);
  } catch (const HeapExhausted&) {
    // The records of those that have just been found dead may be what fills the heap.
    if (!heap.resources.release_dead()) throw;
    mutator.core().collect(gc::Extent::major);
    resource = make<Resource>(mutator, data, nullptr);
  }
  gc::ResourceRecord* record =
      heap.resources.add(resource, data, release, heap.sizing.max_capacity());
  if (record == nullptr) heap.throw_exhausted(gc::block_size, false);
  std::move(release_on_failure).Cancel();
  payload_of<Resource>(resource.address()).record = record;
  heap.resources.declare(*record, bytes);
  return resource;
}

void detail::resize_resource(Mutator& mutator, std::span<Value> resource, std::size_t bytes) {
  gc::HeapCore& heap = mutator.core().heap();
  gc::ResourceRecord& record = record_of(resource[0].as<Resource>());
  if (record.release == nullptr)
    throw std::logic_error{"thunkery: this resource has been released"};
  make_way_for(mutator, bytes > record.bytes ? bytes : 0);
  heap.resources.declare(record, bytes);
}

void release(Mutator& mutator, Ref<Resource> resource) {
  mutator.core().heap().resources.release(record_of(resource));
  detail::payload_of<Resource>(resource.address()).data = nullptr;
}

std::uint64_t identity(Mutator& mutator, Value value) {
  value = peek(value);
  if (value.is_immediate()) return value.bits();
  if (!value.is_evaluated()) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: %s has no identity, since it will be replaced by its value; force it first",
        name_of(value))};
  }
  gc::HeapCore& heap = mutator.core().heap();
  const std::scoped_lock lock{heap.mutex};
  if (const auto* known = heap.identities.find(value)) return known->number;
  const std::uint64_t number = heap.identities.add(value, heap.sizing.max_capacity());
  if (number == 0) heap.throw_exhausted(gc::block_size, false);
  return number;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

// The workloads on the Boehm-Demers-Weiser collector. GC_INITIAL_HEAP_SIZE sizes its heap.
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>

#include <cstddef>
#include <cstdio>
#include <new>

#include "driver.h"

namespace {

struct Boehm {
  static constexpr bool is_manual = false;
  static constexpr auto create_thread = GC_pthread_create;

  static void print_version() {
    const unsigned version = GC_get_version();
    std::printf("%u.%u.%u\n", version >> 16U, (version >> 8U) & 0xffU, version & 0xffU);
  }

  static void start() {
    // Interior pointers would pad each object by a byte, which doubles a two-word one.
    GC_set_all_interior_pointers(0);
    GC_INIT();
    // Otherwise marking stays serial until the program starts a thread of its own.
    GC_start_mark_threads();
  }

  // The fast path of gc_inline.h, less the call per object that only incremental mode needs.
  template <class Object, class... Fields>
  static Object* create(Fields... fields) {
    void*& list = free_list<Object>;
    void* object = list;
    if (object == nullptr) [[unlikely]] {
      return refill_and_create<Object>(fields...);
    }
    list = GC_NEXT(object);
    GC_PREFETCH_FOR_WRITE(list);
    return new (object) Object{fields...};
  }

  static void* allocate_zeroed(std::size_t bytes) { return peers::checked(GC_malloc(bytes)); }

  static void* allocate_pointer_free(std::size_t bytes) {
    return peers::checked(GC_malloc_atomic(bytes));
  }

  static void allow_pointer_tag(std::size_t tag) { GC_register_displacement(tag); }

  static void release(void* /*object*/) {}

 private:
  // Static data is a root, so these lists survive collections.
  template <class Object>
  static inline void* free_list = nullptr;

  // Takes the fields so that callers need not save them. Larger frames in `deep` have padding,
  // where stale pointers keep dead lists alive.
  template <class Object, class... Fields>
  [[gnu::noinline]] static Object* refill_and_create(Fields... fields) {
    constexpr std::size_t granules = (sizeof(Object) + GC_GRANULE_BYTES - 1) / GC_GRANULE_BYTES;
    GC_generic_malloc_many(granules * GC_GRANULE_BYTES, GC_I_NORMAL, &free_list<Object>);
    peers::checked(free_list<Object>);
    return create<Object>(fields...);
  }
};

}  // namespace

int main(int argc, char** argv) { return peers::run<Boehm>(argc, argv); }

// The workloads with manual freeing on mimalloc: a baseline with no collector at all.
#include <mimalloc.h>
#include <pthread.h>

#include <cstddef>
#include <cstdio>
#include <new>

#include "driver.h"

namespace {

struct Mimalloc {
  static constexpr bool is_manual = true;
  static constexpr auto create_thread = pthread_create;

  static void print_version() {
    const int version = mi_version();
    std::printf("%d.%d.%d\n", version / 100, version / 10 % 10, version % 10);
  }

  static void start() {}

  template <class Object, class... Fields>
  static Object* create(Fields... fields) {
    return new (peers::checked(mi_malloc_small(sizeof(Object)))) Object{fields...};
  }

  static void* allocate_zeroed(std::size_t bytes) { return peers::checked(mi_zalloc(bytes)); }

  static void release(void* object) { mi_free(object); }
};

}  // namespace

int main(int argc, char** argv) { return peers::run<Mimalloc>(argc, argv); }

#include "gc/machine/native_stack.hpp"
#include <pthread.h>
#include <algorithm>
#include <cstddef>
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

struct DangerZone {
  Address low = 0;
  std::size_t bytes = 0;
  bool is_known = false;
};

DangerZone find_danger_zone() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {.is_known = true};
  void* low = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {address_of(low), std::min<std::size_t>(size / 4, 256U << 10U), true};
}

}  // namespace

bool native_stack_is_nearly_full() {
  static constinit thread_local DangerZone zone;
  if (!zone.is_known) zone = find_danger_zone();
  return address_of(__builtin_frame_address(0)) - zone.low < zone.bytes;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// A C runtime in little: a table next to code, a big integer, and the host's own malloc.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <stdio.h>
#include <thunkery/thunkery.h>

typedef struct {
  thk_value base;
} Square;
THK_THUNK(Square, base);
THK_THUNK_COMPUTE(Square, mutator, fields) {
  return thk_big_multiply(mutator, fields.base, fields.base);
}

static const char* library_of(const char* symbol) {
  Dl_info found;
  return dladdr(dlsym(RTLD_DEFAULT, symbol), &found) != 0 ? found.dli_fname : "nowhere";
}

int main(void) {
  thk_set_error_handler(thk_exit_on_error, NULL);
  thk_heap* heap = thk_heap_create("verify,stress,conservative");
  thk_mutator* mutator = thk_mutator_create(heap);
  const thk_value base = thk_big_from_int64(mutator, 1 << 20);
  const thk_value square = thk_force(mutator, THK_MAKE(mutator, Square, base));
  int64_t answer = 0;
  thk_big_to_int64(square, &answer);
  printf("%lld\n%s\n", (long long)answer, library_of("malloc"));
  thk_mutator_destroy(mutator);
  thk_heap_destroy(heap);
}

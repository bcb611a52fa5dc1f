// Consumes a long stream with conservative roots. The address of its head has been left in every
// dead word of the native stack, so any word of the library's frames that is scanned and was never
// written keeps the whole stream alive.
#include <stdio.h>
#include <thunkery/thunkery.h>

enum { LENGTH = 4000000, MOST_BYTES = 24 << 20 };

typedef struct {
  thk_int head;
  thk_value tail;
} Stream;
THK_CONSTRUCTOR(Stream, 0, tail);
THK_TABLE(Stream);

typedef struct {
  thk_int n;
} From;
THK_THUNK(From);

// The caller of thk_force() has reserved the room, since this frame would be scanned too.
THK_THUNK_ENTRY(From, mutator, fields) {
  const thk_value rest = THK_PUT(mutator, From, fields.n + 1);
  return thk_return(mutator, THK_PUT(mutator, Stream, fields.n, rest));
}

static thk_value cursor;
/// Globals are not scanned.
static thk_value head;

__attribute__((noinline)) static void make_the_stream(thk_mutator* mutator) {
  const thk_value rest = THK_MAKE(mutator, From, 1);
  head = cursor = THK_MAKE(mutator, Stream, 0, rest);
}

__attribute__((noinline)) static void soil_the_stack(void) {
  volatile thk_word dead[2048];
  for (size_t i = 0; i < sizeof dead / sizeof dead[0]; ++i) dead[i] = head.bits;
}

__attribute__((noinline)) static void advance(thk_mutator* mutator) {
  cursor = thk_force(mutator, THK_AS(Stream, cursor)->tail);
}

int main(void) {
  const size_t bytes = THK_BYTES(From) + THK_BYTES(Stream);
  thk_set_error_handler(thk_exit_on_error, NULL);
  thk_heap* heap = thk_heap_create("conservative");
  thk_mutator* mutator = thk_mutator_create(heap);
  make_the_stream(mutator);
  thk_roots* roots = thk_roots_create(heap, "the cursor", &cursor, 1);

  for (int i = 0; i < LENGTH; ++i) {
    if (!thk_has_room(mutator, mutator->hp, bytes, false)) {
      soil_the_stack();
      thk_reserve_slowly(mutator, bytes, false);
    }
    advance(mutator);
  }

  uint64_t peak = 0;
  thk_statistic(heap, "peak_footprint_bytes", &peak);
  printf("%ld in %s space\n", (long)THK_AS(Stream, cursor)->head,
         peak < MOST_BYTES ? "constant" : "growing");
  thk_roots_destroy(roots);
  thk_mutator_destroy(mutator);
  thk_heap_destroy(heap);
}

// Makes the mistake that its argument names, for `debug` to report.
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <thunkery/thunkery.h>

typedef struct {
  thk_int head;
  thk_value tail;
} Cons;
THK_CONSTRUCTOR(Cons, 0, tail);
THK_TABLE(Cons);

typedef struct {
  thk_int a, b, c;
} Wide;
THK_FRAME(Wide);
typedef struct {
  thk_int a;
} Narrow;
THK_FRAME(Narrow);

THK_ENTRY(Narrow, mutator, value) {
  (void)THK_POP(mutator, Narrow);
  return thk_return(mutator, value);
}

THK_ENTRY(Wide, mutator, value) {
  if (thk_as_integer(value) == 0) {
    thk_pop_frame(mutator, THK_INFO(Wide), THK_BYTES(Narrow));
  } else {
    mutator->sp += THK_BYTES(Narrow);
  }
  thk_collect(mutator, THK_MINOR);
  return thk_return(mutator, value);
}

static void* allocate(void* mutator) {
  for (int i = 0; i < 1000000; ++i) THK_MAKE(mutator, Cons, i, thk_integer(0));
  return NULL;
}

static void share_a_mutator(thk_mutator* mutator) {
  pthread_t other;
  pthread_create(&other, NULL, allocate, mutator);
  allocate(mutator);
  pthread_join(other, NULL);
}

static void overfill_a_reservation(thk_mutator* mutator) {
  for (int i = 0; i < 1000000; ++i) {
    (void)THK_RESERVE(mutator, THK_BYTES(Cons));
    const thk_value tail = THK_PUT(mutator, Cons, 1, thk_integer(0));
    THK_PUT(mutator, Cons, 2, tail);
  }
}

static void write_past_an_array(thk_mutator* mutator, thk_placement placement, size_t index) {
  const thk_root array =
      thk_root_push(mutator, thk_make_array(mutator, 4, thk_integer(0), placement));
  ((thk_value*)thk_elements(thk_root_get(array)))[index] = thk_integer(7);
  thk_make_array(mutator, 4, thk_integer(0), placement);
  thk_collect(mutator, THK_MAJOR);
  thk_root_pop(mutator, array);
}
static void write_past_the_newest(thk_mutator* mutator) {
  write_past_an_array(mutator, THK_MOVABLE, 4);
}
static void write_well_past_the_newest(thk_mutator* mutator) {
  write_past_an_array(mutator, THK_MOVABLE, 6);
}
static void write_past_a_pinned(thk_mutator* mutator) {
  write_past_an_array(mutator, THK_PINNED, 4);
}

static void use_a_freed_stable_pointer(thk_mutator* mutator) {
  void* token = thk_stable_create(thk_heap_of(mutator), thk_integer(1));
  thk_stable_free(token);
  for (int i = 0; i < 1000; ++i) thk_stable_create(thk_heap_of(mutator), thk_integer(2));
  printf("read %ld\n", (long)thk_as_integer(thk_stable_get(token)));
}

static void use_a_freed_pinned_buffer(thk_mutator* mutator) {
  thk_handle_create(thk_heap_of(mutator), thk_make_bytes(mutator, "live", 5, THK_PINNED));
  const volatile char* freed = thk_bytes(thk_make_bytes(mutator, "dead", 5, THK_PINNED));
  thk_collect(mutator, THK_MAJOR);
  thk_make_bytes(mutator, "next", 5, THK_PINNED);
  printf("read %c\n", freed[0]);
}

static thk_step return_to_a_wide_frame(thk_mutator* mutator, void* value) {
  THK_PUSH(mutator, Wide, 1, 2, 3);
  return thk_return(mutator, *(thk_value*)value);
}
static void pop_with_anothers_size(thk_mutator* mutator) {
  thk_run(mutator, return_to_a_wide_frame, &(thk_value){thk_integer(0).bits});
}
static void move_sp_by_anothers_size(thk_mutator* mutator) {
  thk_run(mutator, return_to_a_wide_frame, &(thk_value){thk_integer(1).bits});
}

/// The text's terminator, and `excess` characters before it, land in the next closure's header.
static void copy_text_of_excess(thk_mutator* mutator, size_t excess) {
  const thk_root name = thk_root_push(mutator, thk_make_bytes(mutator, NULL, 16, THK_MOVABLE));
  const thk_root next = thk_root_push(mutator, THK_MAKE(mutator, Cons, 1, thk_integer(0)));
  char* text = thk_bytes(thk_root_get(name));
  const size_t length =
      (size_t)((char*)thk_words_at(thk_address(thk_root_get(next))) - text) + excess;
  memset(text, 'a', length);
  text[length] = 0;
  thk_collect(mutator, THK_MINOR);
}
static void overflow_by_a_terminator(thk_mutator* mutator) { copy_text_of_excess(mutator, 0); }
static void overflow_by_two(thk_mutator* mutator) { copy_text_of_excess(mutator, 1); }
static void overflow_by_three(thk_mutator* mutator) { copy_text_of_excess(mutator, 2); }

static void skip_the_barrier(thk_mutator* mutator) {
  const thk_root array =
      thk_root_push(mutator, thk_make_array(mutator, 1, thk_integer(0), THK_MOVABLE));
  thk_collect(mutator, THK_MAJOR);
  const thk_value young = THK_MAKE(mutator, Cons, 1, thk_integer(0));
  *(thk_value*)thk_elements(thk_root_get(array)) = young;
  thk_collect(mutator, THK_MINOR);
}

#define MISTAKE(name) \
  { #name, name }
static const struct {
  const char* name;
  void (*make)(thk_mutator*);
} mistakes[] = {MISTAKE(share_a_mutator),           MISTAKE(overfill_a_reservation),
                MISTAKE(write_past_the_newest),     MISTAKE(write_well_past_the_newest),
                MISTAKE(write_past_a_pinned),       MISTAKE(use_a_freed_stable_pointer),
                MISTAKE(use_a_freed_pinned_buffer), MISTAKE(pop_with_anothers_size),
                MISTAKE(move_sp_by_anothers_size),  MISTAKE(overflow_by_a_terminator),
                MISTAKE(overflow_by_two),           MISTAKE(overflow_by_three),
                MISTAKE(skip_the_barrier)};

int main(int count, char** arguments) {
  thk_set_error_handler(thk_exit_on_error, NULL);
  thk_mutator* mutator = thk_mutator_create(thk_heap_create(count > 2 ? arguments[2] : "debug"));
  for (size_t i = 0; count > 1 && i < sizeof mistakes / sizeof mistakes[0]; ++i) {
    if (strcmp(arguments[1], mistakes[i].name) == 0) mistakes[i].make(mutator);
  }
  puts("nothing was reported");
}

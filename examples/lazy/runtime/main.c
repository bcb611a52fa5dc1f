// Starting and ending a program, and its contact with the outside.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lazy.h"

static int argument_count;
static char** arguments;

static void exit_on_error(void* unused) {
  (void)unused;
  lazy_fail("%s", thk_error_message());
}

static void check_output(int result) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only this thread runs the program
  if (result == EOF) lazy_fail("cannot write the output: %s", strerror(errno));
}

/// It lasts as long as the process.
static void add_srt(const lazy_srt* srt) {
  size_t statics = 0;
  size_t others = 0;
  while (srt->statics[statics] != NULL) ++statics;
  while (srt->other_code[others] != NULL) ++others;
  thk_srt_create(srt->code, srt->statics, statics, srt->other_code, others);
}

static thk_step perform(thk_mutator* m, void* action) {
  return THK_CALL(m, *(const thk_value*)action, lazy_unit);
}

int lazy_main(const lazy_program* program, int argc, char** argv) {
  argument_count = argc;
  arguments = argv;
  thk_set_error_handler(exit_on_error, NULL);
  thk_check_abi(program->fingerprint);
  lazy_prepare_data();
  thk_value action = program->make_statics();
  for (const lazy_srt* srt = program->srts; srt->code != NULL; ++srt) add_srt(srt);

  thk_heap* heap = thk_heap_create(NULL);
  thk_mutator* m = thk_mutator_create(heap);
  lazy_start_threads(m);
  lazy_limit_native_stack();
  thk_run(m, perform, &action);
  check_output(fflush(stdout));

  lazy_stop_threads();
  thk_mutator_destroy(m);
  thk_heap_destroy(heap);
  return 0;
}

thk_step lazy_put_char(thk_mutator* m, thk_value character, thk_value go) {
  check_output(putchar((int)lazy_to_c(character, 0, UINT8_MAX)));
  return thk_return(m, go);
}

thk_step lazy_get_args(thk_mutator* m, thk_value go) {
  (void)go;
  thk_value list = lazy_nil;
  for (int i = argument_count - 1; i > 0; --i) {
    const thk_value first = THK_KEEPING(m, lazy_make_string(m, arguments[i]), list);
    list = THK_MAKE(m, cons_0, first, list);
  }
  return thk_return(m, list);
}

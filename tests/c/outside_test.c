// Weak references, signals and threads.
#define _POSIX_C_SOURCE 200809L  // NOLINT(bugprone-reserved-identifier)
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/c/types.h"

typedef struct {
  thk_int* total;
} AddUp;
THK_FUNCTION(AddUp, 1);
THK_ENTRY(AddUp, mutator, self) {
  *THK_AS(AddUp, self)->total += sum(thk_pop_arguments(mutator, 1)[0]);
  return thk_return(mutator, thk_integer(0));
}

static void add_a_hundred(void* total) { *(thk_int*)total += 100; }

C_TEST(what_dies_is_emptied_finalized_and_released) {
  thk_int total = 0;
  const thk_root key = thk_root_push(mutator, range(mutator, 3));
  const uint64_t identity = thk_identity(mutator, thk_root_get(key));
  const thk_value resource = thk_make_resource(mutator, &total, 10, add_a_hundred);
  const thk_root weak =
      thk_root_push(mutator, thk_make_ephemeron(mutator, thk_root_get(key), resource));
  const thk_value add_up = THK_MAKE(mutator, AddUp, &total);
  CHECK(thk_add_finalizer(mutator, thk_root_get(key), add_up));

  thk_value value = thk_integer(0);
  CHECK(thk_collect(mutator, THK_MAJOR) && thk_poll(mutator) && total == 0);
  CHECK(thk_read_ephemeron(thk_root_get(weak), NULL, &value) && thk_resource_data(value) == &total);
  CHECK(thk_set_external_bytes(mutator, value, 20) && statistic(mutator, "external_bytes") == 20);
  CHECK(identity != 0 && thk_identity(mutator, thk_root_get(key)) == identity);

  thk_root_set(mutator, key, thk_integer(0));
  CHECK(thk_collect(mutator, THK_MAJOR) && thk_poll(mutator) && total == 106);
  CHECK(!thk_read_ephemeron(thk_root_pop(mutator, weak), NULL, NULL));
  thk_root_pop(mutator, key);
}

typedef struct {
  thk_handle* global;
  thk_int* total;
} UseGlobal;
THK_FUNCTION(UseGlobal, 1);
THK_ENTRY(UseGlobal, mutator, self) {
  const UseGlobal fields = *THK_AS(UseGlobal, self);
  thk_value key = thk_pop_arguments(mutator, 1)[0];
  const thk_value value =
      THK_KEEPING(mutator, thk_force(mutator, thk_handle_get(fields.global)), key);
  if (thk_failed(value)) {
    return thk_last_error() == THK_FINALIZER_MUST_WAIT ? thk_failed_step()
                                                       : thk_return(mutator, thk_integer(0));
  }
  *fields.total += thk_as_integer(value) + sum(key);
  return thk_return(mutator, value);
}

THK_NO_FIELDS(PollingGlobal);
THK_THUNK(PollingGlobal);
THK_THUNK_COMPUTE(PollingGlobal, mutator, self) {
  (void)self;
  return thk_collect(mutator, THK_MAJOR) && thk_poll(mutator) ? thk_integer(40)
                                                              : thk_failed_value();
}

C_TEST(a_finalizer_waits_for_a_thunk_even_if_errors_exit) {
  for (int exits = 0; exits < 2; ++exits) {
    thk_int total = 0;
    thk_handle* global = thk_handle_create(thk_heap_of(mutator), THK_MAKE(mutator, PollingGlobal));
    thk_value finalizer = THK_MAKE(mutator, UseGlobal, global, &total);
    const thk_value key = THK_KEEPING(mutator, range(mutator, 2), finalizer);
    CHECK(thk_add_finalizer(mutator, key, finalizer));
    thk_set_error_handler(exits != 0 ? thk_exit_on_error : NULL, NULL);
    CHECK(thk_as_integer(thk_force(mutator, thk_handle_get(global))) == 40 && total == 0);
    CHECK(thk_poll(mutator) && total == 43);
    thk_set_error_handler(NULL, NULL);
    thk_handle_destroy(global);
  }
}

static bool add_count(thk_mutator* mutator, uint64_t count, void* total) {
  *(uint64_t*)total += count;
  return thk_collect(mutator, THK_MINOR);
}

C_TEST(signals_are_counted_and_served_at_a_poll) {
  uint64_t total = 0;
  thk_signal* handler = thk_signal_create(mutator, SIGUSR1, add_count, &total);
  thk_value list = range(mutator, 3);
  raise(SIGUSR1);
  raise(SIGUSR1);
  CHECK(thk_signal_received(handler) == 2 && thk_signal_handled(handler) == 0);
  CHECK(THK_POLL(mutator, list) && total == 2 && sum(list) == 6);
  CHECK(!thk_signal_set_interval(handler, -1) && failed_with(THK_INVALID_ARGUMENT, "negative"));
  thk_signal_destroy(handler);
  CHECK(thk_signal_create(mutator, SIGSEGV, add_count, NULL) == NULL &&
        failed_with(THK_INVALID_ARGUMENT, "fault"));
}

static void* call_back(void* heap) {
  thk_callback* callback = thk_callback_create(heap);
  thk_mutator* mutator = thk_callback_mutator(callback);
  void* list = thk_stable_create(heap, range(mutator, 100));
  thk_collect(mutator, THK_MAJOR);
  CHECK(!thk_fill(mutator, thk_integer(0), 0, 0, thk_integer(0)));
  thk_callback_destroy(callback);
  return list;
}

C_TEST(a_new_thread_calls_back_during_a_foreign_call_and_has_its_own_errors) {
  pthread_t thread;
  void* list = NULL;
  thk_leave(mutator);
  CHECK(pthread_create(&thread, NULL, call_back, thk_heap_of(mutator)) == 0 &&
        pthread_join(thread, &list) == 0);
  thk_reenter(mutator);
  CHECK(sum(thk_stable_get(list)) == 5050 && thk_stable_free(list));
}

static void keep_report(const thk_collection_report* report, void* kept) {
  *(thk_collection_report*)kept = *report;
}

static bool has_and_is_freed(char* text, const char* part) {
  const bool has = text != NULL && strstr(text, part) != NULL;
  free(text);
  return has;
}

C_TEST(statistics_come_as_numbers_reports_and_text) {
  thk_heap* heap = thk_heap_of(mutator);
  thk_collection_report report = {0};
  CHECK(thk_set_collection_listener(heap, keep_report, &report));
  CHECK(thk_collect(mutator, THK_SHRINKING) && report.extent == THK_EXTENT_COMPACTION);
  CHECK(thk_set_collection_listener(heap, NULL, NULL) && thk_collect(mutator, THK_MINOR));
  CHECK(report.number == statistic(mutator, "major_pauses.count"));
  CHECK(has_and_is_freed(thk_format_report(&report, THK_JSON), "\"extent\":\"compaction\""));
  CHECK(has_and_is_freed(thk_format_statistics(heap, THK_TEXT), "productivity"));
  CHECK(thk_format_report(NULL, THK_TEXT) == NULL && failed_with(THK_INVALID_ARGUMENT, "a report"));
}

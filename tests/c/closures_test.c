#include <setjmp.h>
#include <stdlib.h>

#include "tests/c/types.h"

THK_TABLE(Cons);

typedef struct {
  char flag;
  double weight;
  thk_value items[3];
  short count;
  thk_value last;
} Mixed;
THK_CONSTRUCTOR(Mixed, 9, items, last);
THK_TABLE(Mixed);

THK_NO_FIELDS(Unit);
THK_CONSTRUCTOR(Unit, 10);
THK_TABLE(Unit);

static bool shows_as(thk_value value, const char* expected) {
  char* text = thk_show(value, 3);
  const bool is_same = strcmp(text, expected) == 0;
  free(text);
  return is_same;
}

C_TEST(a_struct_is_a_closure_whose_fields_are_kept) {
  const thk_value list = range(mutator, 3);
  const thk_root mixed = thk_root_push(
      mutator, THK_MAKE(mutator, Mixed, 'x', 1.5, {list, thk_integer(7), list}, -2, list));
  CHECK(thk_collect(mutator, THK_MAJOR));
  const thk_value value = thk_root_pop(mutator, mixed);
  const Mixed* fields = THK_AS(Mixed, value);
  CHECK(fields->flag == 'x' && fields->weight == 1.5 && fields->count == -2);
  CHECK((uintptr_t)fields % _Alignof(Mixed) == 0);
  CHECK(sum(fields->items[2]) == 6 && thk_same(fields->items[0], fields->last));
  CHECK(THK_IS(Mixed, value) && THK_MATCHES(Mixed, value) && !THK_MATCHES(Unit, value));
  CHECK(thk_constructor_index(value) == 9 && !THK_IS(Mixed, thk_integer(9)));
  CHECK(THK_MATCHES(Cons, thk_pointer(thk_address(fields->last), 0)));
  CHECK(shows_as(fields->last, "Cons{raw 1, Cons{raw 2, Cons{raw 3, 0}}}"));
  CHECK(shows_as(THK_MAKE(mutator, Unit), "Unit{}"));
}

C_TEST(a_reservation_keeps_the_variables_that_it_names) {
  thk_value a = range(mutator, 2);
  thk_value b = THK_KEEPING(mutator, range(mutator, 3), a);
  for (int i = 0; i < 300; ++i) {
    CHECK(THK_RESERVE(mutator, 2 * THK_BYTES(Cons), a, b));
    a = THK_PUT(mutator, Cons, 1, a);
    b = THK_PUT(mutator, Cons, 2, b);
    CHECK(THK_RESERVE(mutator, 8000, a, b));
  }
  CHECK(sum(a) == 303 && sum(b) == 606);
  CHECK(!THK_RESERVE(mutator, 20000) && failed_with(THK_TOO_LONG, "at most 16384 bytes"));
}

C_TEST(stores_go_through_the_barrier) {
  thk_handle* array = thk_handle_create(thk_heap_of(mutator),
                                        thk_make_array(mutator, 4, thk_integer(0), THK_PINNED));
  const thk_value fixed = thk_handle_get(array);
  const thk_value* slots = thk_elements(fixed);
  CHECK(thk_store(mutator, fixed, &slots[0], range(mutator, 1)));
  CHECK(thk_fill(mutator, fixed, 1, 1, range(mutator, 2)));
  CHECK(thk_copy(mutator, fixed, 2, slots, 2));
  const thk_value fresh = range(mutator, 4);
  thk_value expected = thk_integer(0);
  CHECK(!thk_compare_and_swap(mutator, fixed, &slots[0], &expected, fresh) && sum(expected) == 1);
  CHECK(thk_compare_and_swap(mutator, fixed, &slots[0], &expected, fresh));
  thk_collect(mutator, THK_MINOR);
  CHECK(thk_length(fixed) == 4 && sum(slots[0]) == 10 && sum(slots[2]) == 1 &&
        sum(thk_load(&slots[3])) == 3);
  CHECK(!thk_fill(mutator, fixed, 3, 2, thk_integer(0)) &&
        failed_with(THK_OUT_OF_RANGE, "length 4"));
  CHECK(!thk_fill(mutator, slots[0], 0, 1, thk_integer(0)) &&
        failed_with(THK_INVALID_ARGUMENT, "Cons was given"));
  thk_handle_set(array, range(mutator, 3));
  CHECK(thk_collect(mutator, THK_MINOR) && sum(thk_handle_get(array)) == 6);
  thk_handle_destroy(array);
}

C_TEST(pinned_closures_stay_and_keep_their_young_fields) {
  const thk_value tail = range(mutator, 2);
  const thk_value pinned = THK_MAKE_PINNED(mutator, Cons, 10, tail);
  const thk_root root = thk_root_push(mutator, pinned);
  const thk_value text = thk_make_bytes(mutator, "hello", 6, THK_MOVABLE);
  thk_pin* pin = thk_pin_create(thk_heap_of(mutator), text);
  thk_collect(mutator, THK_MINOR);
  thk_collect(mutator, THK_MAJOR);
  CHECK(thk_same(thk_root_pop(mutator, root), pinned) && sum(pinned) == 13);
  CHECK(strcmp(thk_bytes(text), "hello") == 0 && thk_is(text, thk_own.bytes));
  thk_pin_destroy(pin);
}

static thk_value constant;
static void* exported;
__attribute__((constructor)) static void before_main(void) {
  constant = THK_STATIC(Cons, 5, THK_STATIC(Cons, 6, thk_integer(0)));
  exported = thk_stable_create(NULL, thk_make_static_bytes("abc", 3));
}

C_TEST(statics_are_made_before_main_and_are_immutable) {
  CHECK(sum(constant) == 11 && thk_length(thk_stable_get(exported)) == 3);
  CHECK(!thk_store(mutator, constant, &THK_AS(Cons, constant)->tail, thk_integer(0)));
  CHECK(failed_with(THK_MISUSE, "immutable"));
  CHECK(thk_failed(THK_STATIC(Cons, 1, range(mutator, 1))) &&
        failed_with(THK_INVALID_ARGUMENT, "into a heap"));
}

C_TEST(tables_are_made_at_run_time) {
  const bool holds_value[] = {false, true};
  thk_table_spec spec = {.name = "Entry",
                         .layout = THK_LAYOUT_BITMAP,
                         .payload_words = 2,
                         .holds_value = holds_value,
                         .constructor_index = 1};
  const thk_info entry = thk_make_table(&spec);
  thk_value list = range(mutator, 1);
  const thk_word key = 42;
  CHECK(shows_as(thk_make_closure(mutator, entry, &list, 1, &key, sizeof key, THK_MOVABLE),
                 "Entry{raw 42, Cons{raw 1, 0}}"));
  CHECK(thk_failed(thk_make_closure(mutator, entry, NULL, 0, NULL, 0, THK_MOVABLE)) &&
        failed_with(THK_INVALID_ARGUMENT, "Entry takes 1 values"));
  spec.values = 3;
  CHECK(thk_make_table(&spec).header == 0 &&
        failed_with(THK_INVALID_ARGUMENT, "more values than words"));
  CHECK(thk_register_table(NULL).header == 0 && failed_with(THK_INVALID_ARGUMENT, "null"));
}

static thk_info changeable_table(const char* name, size_t index, size_t values) {
  const thk_table_spec spec = {.name = name,
                               .payload_words = values,
                               .values = values,
                               .constructor_index = index,
                               .changeable = true};
  return thk_make_table(&spec);
}

C_TEST(a_blank_is_filled_in_place) {
  const thk_info link = changeable_table("Link", 0, 2);
  thk_value chain = thk_integer(0);
  for (thk_int i = 1; i <= 300; ++i) {
    thk_blank blank;
    if (!thk_try_make_blank(mutator, link, 2, &blank)) {
      blank = THK_KEEPING(mutator, thk_make_blank(mutator, link, 2), chain);
    }
    blank.fields[0] = thk_integer(i);
    blank.fields[1] = chain;
    chain = blank.closure;
  }
  CHECK(THK_KEEPING(mutator, thk_collect(mutator, THK_MAJOR), chain));
  for (thk_int i = 300; i >= 1; --i, chain = thk_fields(chain)[1]) {
    CHECK(thk_has_tag(chain, THK_LAST_TAG) && thk_same(thk_fields(chain)[0], thk_integer(i)));
  }
  CHECK(thk_failed(thk_make_blank(mutator, link, 3).closure) &&
        failed_with(THK_INVALID_ARGUMENT, "Link has 2 payload words"));
}

C_TEST(a_closure_changes_its_constructor_or_shrinks) {
  thk_value fields[] = {thk_integer(1), thk_integer(2)};
  thk_value closure =
      thk_make_closure(mutator, changeable_table("Two", 0, 2), fields, 2, NULL, 0, THK_MOVABLE);
  thk_value array = thk_make_array(mutator, 100, closure, THK_MOVABLE);
  closure = thk_elements(array)[0];
  CHECK(thk_change_constructor(mutator, closure, changeable_table("One", 1, 1)));
  CHECK(thk_shrink(mutator, array, 2));
  CHECK(THK_KEEPING(mutator, thk_collect(mutator, THK_MAJOR), closure, array));
  CHECK(thk_length(array) == 2 && thk_constructor_index(thk_elements(array)[1]) == 1);
  CHECK(shows_as(closure, "One{1}"));
  CHECK(!thk_change_constructor(mutator, closure, changeable_table("Three", 2, 3)) &&
        failed_with(THK_INVALID_ARGUMENT, "One cannot become Three"));
  CHECK(!thk_shrink(mutator, array, 3) && failed_with(THK_OUT_OF_RANGE, "length 2"));
}

static void show_top(thk_visitor* visitor, void* values) { thk_visit(visitor, values, 1); }

C_TEST(external_roots_are_kept_and_named) {
  thk_value values[] = {thk_integer(0), thk_integer(0)};
  thk_roots* fixed = thk_roots_create(thk_heap_of(mutator), "registers", values, 1);
  thk_roots* shown = thk_roots_create_callback(thk_heap_of(mutator), "stack", show_top, values + 1);
  values[0] = range(mutator, 2);
  values[1] = range(mutator, 3);
  thk_collect(mutator, THK_MAJOR);
  CHECK(sum(values[0]) == 3 && sum(values[1]) == 6);
  char* path = thk_retaining_path(thk_heap_of(mutator), THK_AS(Cons, values[1])->tail);
  CHECK(strstr(path, "root 0 of \"stack\"\nfield 1 of Cons") == path);
  free(path);
  thk_roots_destroy(shown);
  thk_roots_destroy(fixed);
}

static void expect_wild_pointer(const thk_violation* violation, void* slot) {
  CHECK(strcmp(violation->invariant, "wild-pointer") == 0 && violation->slot == (uintptr_t)slot);
  CHECK(strstr(violation->text, "field 1 of Cons") != NULL && violation->json[0] == '{');
}

C_TEST(the_verifier_reports_to_c) {
  thk_value* slot = (thk_value*)&THK_AS(Cons, range(mutator, 1))->tail;
  *slot = thk_from_bits(0x122a8);
  CHECK(!thk_verify(thk_heap_of(mutator), expect_wild_pointer, slot));
  *slot = thk_integer(0);
  CHECK(thk_verify(thk_heap_of(mutator), NULL, NULL));
}

C_TEST(bad_options_and_names_are_refused) {
  CHECK(thk_heap_create("verfy") == NULL && failed_with(THK_INVALID_ARGUMENT, "unknown option"));
  CHECK(thk_mutator_create(thk_heap_of(mutator)) == NULL &&
        failed_with(THK_MISUSE, "already has a mutator"));
  uint64_t value = 0;
  CHECK(!thk_statistic(thk_heap_of(mutator), "speed", &value) &&
        failed_with(THK_INVALID_ARGUMENT, "speed"));
  CHECK(thk_failed(thk_make_array(mutator, SIZE_MAX, thk_integer(0), THK_MOVABLE)) &&
        failed_with(THK_TOO_LONG, "limit"));
}

static void jump(void* target) { longjmp(*(jmp_buf*)target, 1); }

__attribute__((noinline)) static bool jumps_out_of(void (*body)(thk_mutator*),
                                                   thk_mutator* mutator) {
  jmp_buf target;
  thk_set_error_handler(jump, &target);
  if (setjmp(target) != 0) return true;
  body(mutator);
  return false;
}

__attribute__((noinline)) static void exhaust(thk_mutator* mutator) {
  thk_value list = range(mutator, 1);
  for (int i = 0; i < 10000; ++i) thk_root_push(mutator, list);
  THK_KEEPING(mutator, range(mutator, 1000000), list);
}

C_TEST(exhaustion_is_a_result_or_a_jump_and_loses_nothing) {
  thk_heap* heap = thk_heap_create("max-heap=4M, verify");
  thk_mutator* small = thk_mutator_create(heap);
  const thk_root kept = thk_root_push(small, range(small, 4));
  CHECK(thk_failed(range(small, 1000000)) && failed_with(THK_HEAP_EXHAUSTED, "max-heap"));

  const thk_mark mark = thk_mark_roots(small);
  CHECK(jumps_out_of(exhaust, small));
  thk_set_error_handler(NULL, NULL);
  thk_unwind_to(small, mark);
  CHECK(failed_with(THK_HEAP_EXHAUSTED, "max-heap") && thk_collect(small, THK_MAJOR));
  CHECK(sum(thk_root_pop(small, kept)) == 10 && statistic(small, "live_bytes") < 40000);
  thk_mutator_destroy(small);
  thk_heap_destroy(heap);
}

static void collect_and_count(thk_mutator* mutator, int* calls) {
  *calls += thk_collect(mutator, THK_MAJOR);
}

C_TEST(variables_are_kept_across_a_void_call) {
  thk_value list = range(mutator, 4);
  int calls = 0;
  THK_KEEPING(mutator, collect_and_count(mutator, &calls), list);
  CHECK(calls == 1 && sum(list) == 10);
}

C_TEST(a_big_integer_cannot_be_shrunk_or_forged) {
  const thk_value power = thk_big_parse(mutator, "18446744073709551616", 20, 10);
  CHECK(!thk_shrink(mutator, power, 8) && failed_with(THK_INVALID_ARGUMENT, "shrink"));
  uint64_t low = 0;
  CHECK(!thk_big_to_uint64(power, &low) && failed_with(THK_OUT_OF_RANGE, "64 bits"));
  CHECK(thk_failed(thk_make_blank(mutator, thk_info_of(power), 8).closure) &&
        failed_with(THK_INVALID_ARGUMENT, "neither"));
}

C_TEST(big_integers_overflow_and_come_back) {
  const thk_value most = thk_integer(THK_MAX_INTEGER);
  const thk_value over = thk_big_add(mutator, most, thk_integer(1));
  CHECK(!thk_is_immediate(over) && thk_big_is_integer(over));
  CHECK_INTEGER(thk_big_compare(over, most), 1);
  CHECK(thk_same(thk_big_subtract(mutator, over, thk_integer(1)), most));
  CHECK_INTEGER(thk_big_negate(mutator, thk_integer(5)), -5);
  CHECK_INTEGER(thk_big_negate(mutator, thk_big_negate(mutator, thk_integer(THK_MIN_INTEGER))),
                THK_MIN_INTEGER);
  const thk_value power = thk_big_parse(mutator, "18446744073709551616", 20, 10);
  const thk_value negative = thk_big_subtract(mutator, thk_integer(4), power);
  int64_t n = 0;
  CHECK(!thk_big_to_int64(negative, &n) && failed_with(THK_OUT_OF_RANGE, "64 bits"));
  char* text = thk_big_to_string(thk_big_multiply(mutator, negative, thk_integer(-10)), 10);
  CHECK(strcmp(text, "184467440737095516120") == 0);
  free(text);
  CHECK_INTEGER(thk_big_divide(mutator, thk_integer(-7), thk_integer(2), THK_DIV), -4);
  CHECK_INTEGER(
      thk_big_divide(mutator, thk_big_from_int64(mutator, INT64_MIN), thk_integer(10), THK_MOD), 2);
  CHECK(thk_failed(thk_big_divide(mutator, most, thk_integer(0), THK_REM)) &&
        failed_with(THK_DIVISION_BY_ZERO, "zero"));
}

static bool refused_null(void) { return failed_with(THK_INVALID_ARGUMENT, "null was given"); }

C_TEST(what_a_failed_call_gave_is_refused) {
  const thk_info none = {0};
  CHECK(thk_mutator_create(thk_heap_create("verfy")) == NULL && refused_null());
  CHECK(thk_callback_create(NULL) == NULL && refused_null());
  CHECK(thk_handle_create(NULL, thk_integer(0)) == NULL && refused_null());
  CHECK(thk_make_table(NULL).header == 0 && refused_null());
  CHECK(thk_failed(thk_make_closure(mutator, none, NULL, 0, NULL, 0, THK_MOVABLE)) &&
        refused_null());
  CHECK(thk_failed(thk_make_blank(mutator, none, 0).closure) && refused_null());
  CHECK(!thk_change_constructor(mutator, range(mutator, 1), none) && refused_null());
  CHECK(thk_failed(thk_register_static(NULL)) && refused_null());
  CHECK(thk_failed(thk_make_static_bytes(NULL, 4)) && refused_null());
  CHECK(thk_failed(thk_run(mutator, NULL, NULL)) && refused_null());
  CHECK(thk_roots_create(thk_heap_of(mutator), "none", NULL, 3) == NULL && refused_null());
  CHECK(thk_conservative_create(thk_heap_of(mutator), NULL, 64) == NULL && refused_null());
  CHECK(thk_failed(thk_throw(mutator, thk_register_static(NULL))) && refused_null());
}

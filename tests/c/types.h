// What several of the C tests use. closures_test.c defines the tables.
#pragma once

#include "tests/c/harness.h"

typedef struct {
  thk_int head;
  thk_value tail;
} Cons;
THK_CONSTRUCTOR(Cons, 0, tail);

static inline thk_value range(thk_mutator* mutator, thk_int high) {
  thk_value list = thk_integer(0);
  for (; high >= 1 && !thk_failed(list); --high) list = THK_MAKE(mutator, Cons, high, list);
  return list;
}

static inline thk_int sum(thk_value list) {
  thk_int total = 0;
  for (; THK_MATCHES(Cons, list); list = THK_AS(Cons, list)->tail)
    total += THK_AS(Cons, list)->head;
  return total;
}

static inline uint64_t statistic(thk_mutator* mutator, const char* name) {
  uint64_t value = 0;
  CHECK(thk_statistic(thk_heap_of(mutator), name, &value));
  return value;
}

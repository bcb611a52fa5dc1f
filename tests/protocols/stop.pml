/* gc/threads/world.cpp and thunkery/foreign.hpp: two mutators, each of which may stop the other.
 *
 * Neither uses the heap while the other collects; a collection sees all that the other wrote; a
 * stop that is complete before a check began fails that check; and nothing deadlocks. Each BREAK_
 * macro reorders or weakens one step. */

#define PROCESSES 2

#define LOCATIONS 8
#define STOP(p) (p)
#define LIMIT(p) (2 + (p))
#define INSIDE(p) (4 + (p))
#define HEAP(p) (6 + (p))

#include "memory.pml"

#define OTHER (1 - p)

/* What the world's mutex guards. Taking it is a locked instruction. */
bool is_stopping;
/* For the assertions. */
bool is_collecting, is_asked[2];
bit last_written[2];

inline restore() {
  store(p, LIMIT(p), 1);
#ifdef BREAK_PLAIN_REREAD
  load(p, STOP(p), seen);
#else
  locked_load(p, STOP(p), seen);
#endif
  if
  :: seen -> locked_store(p, LIMIT(p), 0)
  :: else
  fi
}

inline wait_for_resumption() {
  locked_store(p, INSIDE(p), 0);
  d_step { !is_stopping; memory[INSIDE(p)] = 1 }
}

inline slow_path() {
  load(p, STOP(p), seen);
  if
  :: seen -> wait_for_resumption()
  :: else
  fi;
  restore()
}

inline use_the_heap() {
  assert(!is_collecting);
  last_written[p] = 1 - last_written[p];
  store(p, HEAP(p), last_written[p]);
  assert(!is_collecting)
}

inline enter() {
#if defined(BREAK_PLAIN_STORE_ON_ENTRY)
  store(p, INSIDE(p), 1);
  load(p, LIMIT(p), seen);
#elif defined(BREAK_LIMIT_BEFORE_FLAG)
  load(p, LIMIT(p), seen);
  locked_store(p, INSIDE(p), 1);
#else
  locked_store(p, INSIDE(p), 1);
  load(p, LIMIT(p), seen);
#endif
  if
  :: seen == 0 -> slow_path()
  :: else
  fi
}

inline ask_the_other() {
  locked_store(p, STOP(OTHER), 1);
  locked_store(p, LIMIT(OTHER), 0);
  is_asked[OTHER] = true
}

proctype mutator(byte p) {
  byte seen;
  bool was_asked;
  do
  :: /* A check. */
     was_asked = is_asked[p];
     load(p, LIMIT(p), seen);
     assert(!was_asked || seen == 0);
     was_asked = false;
     if
     :: seen == 0 -> slow_path()
     :: else
     fi;
     use_the_heap()
  :: /* A foreign call. */
     store(p, INSIDE(p), 0);
     enter();
     use_the_heap()
  :: /* A collection. */
     drained(p);
     if
     :: d_step { !is_stopping; is_stopping = true };
#ifdef BREAK_LOOK_BEFORE_ASKING
        memory[INSIDE(OTHER)] == 0;
        ask_the_other();
#else
        ask_the_other();
        memory[INSIDE(OTHER)] == 0;
#endif
        is_collecting = true;
        assert(memory[HEAP(OTHER)] == last_written[OTHER]);
        is_collecting = false;
        d_step { is_asked[OTHER] = false; memory[STOP(OTHER)] = 0; is_stopping = false }
     :: is_stopping -> wait_for_resumption()
     fi;
     restore()
  od
}

init {
  atomic {
    memory[INSIDE(0)] = 1;
    memory[INSIDE(1)] = 1;
    run flusher(0);
    run flusher(1);
    run mutator(0);
    run mutator(1)
  }
}

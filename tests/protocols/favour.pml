/* gc/threads/heap_mutex.hpp: the favourite, which may lock twice over, and one other thread.
 *
 * They never hold the lock together, each sees what the other wrote under it, and nothing
 * deadlocks. Each BREAK_ macro reorders or weakens one step. */

#define PROCESSES 2
#define FAVOURITE 0
#define OTHER 1

#define LOCATIONS 4
#define OWNER 0
#define HAS_ENDED 1
#define FAVOURITE_DEPTH 2
#define TABLE 3

#include "memory.pml"

/* For the assertions. */
byte holders;
bit last_written;

inline use_the_table(p) {
  holders++;
  load(p, TABLE, seen);
  assert(holders == 1 && seen == last_written);
  last_written = 1 - last_written;
  store(p, TABLE, last_written);
  holders--
}

inline own(p) {
  d_step { drained(p) && memory[OWNER] == 0; memory[OWNER] = 1 }
}

proctype favourite() {
  byte seen, depth, owner_depth;
  do
  :: depth + owner_depth < 2 ->
#ifdef BREAK_FAVOUR_BEFORE_DEPTH
     load(FAVOURITE, HAS_ENDED, seen);
     store(FAVOURITE, FAVOURITE_DEPTH, depth + 1);
#else
     store(FAVOURITE, FAVOURITE_DEPTH, depth + 1);
     load(FAVOURITE, HAS_ENDED, seen);
#endif
     if
     :: !seen || depth != 0 -> depth++
     :: else ->
        store(FAVOURITE, FAVOURITE_DEPTH, 0);
        if
        :: owner_depth == 0 -> own(FAVOURITE)
        :: else
        fi;
        owner_depth++
     fi;
     use_the_table(FAVOURITE)
  :: depth != 0 -> depth--; store(FAVOURITE, FAVOURITE_DEPTH, depth)
  :: owner_depth == 2 -> owner_depth--
  :: owner_depth == 1 -> owner_depth--; store(FAVOURITE, OWNER, 0)
  od
}

proctype other() {
  byte seen;
  do
  :: own(OTHER);
     if
     :: !memory[HAS_ENDED] ->
        locked_store(OTHER, HAS_ENDED, 1);
#ifndef BREAK_NO_FENCE
        drained(FAVOURITE);
#endif
        memory[FAVOURITE_DEPTH] == 0
     :: else
     fi;
     use_the_table(OTHER);
     store(OTHER, OWNER, 0)
  od
}

init {
  atomic {
    run flusher(FAVOURITE);
    run flusher(OTHER);
    run favourite();
    run other()
  }
}

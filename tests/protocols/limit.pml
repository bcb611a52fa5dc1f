/* gc/threads/limit.hpp, with masked sections and a limit kept in a register.
 *
 * A request that was complete before a check began, and is not masked, fails that check; and the
 * handler runs only for a request. Each BREAK_ macro reorders or weakens one step. */

#define PROCESSES 2
#define MUTATOR 0
#define REQUESTER 1

#define LOCATIONS 4
#define REASON 0
#define LIMIT 1
#define LIMIT_MASK 2
#define IN_MANAGED_CODE 3

#include "memory.pml"

byte begun, completed, served;
bool is_masked;
/* The register, and a signal that has been sent to the mutator's thread but not yet delivered. */
bit limit_register;
bool is_signalled;

inline ring(p) {
  locked_store(p, LIMIT_MASK, 0);
  locked_store(p, LIMIT, 0)
}

inline restore() {
#ifdef BREAK_REREAD_BEFORE_WRITING
  locked_load(MUTATOR, REASON, seen);
#endif
  store(MUTATOR, LIMIT, 1);
  store(MUTATOR, LIMIT_MASK, 1);
#if defined(BREAK_PLAIN_REREAD)
  load(MUTATOR, REASON, seen);
#elif !defined(BREAK_REREAD_BEFORE_WRITING)
  locked_load(MUTATOR, REASON, seen);
#endif
  if
  :: seen && !is_masked -> ring(MUTATOR)
  :: else
  fi
}

inline serve() {
  load(MUTATOR, REASON, seen);
  if
  :: seen && !is_masked ->
     locked_store(MUTATOR, REASON, 0);
     served++;
     assert(served <= begun)
  :: else
  fi;
  restore()
}

inline resume_managed_code() {
#ifdef BREAK_MASK_BEFORE_FLAG
  load(MUTATOR, LIMIT_MASK, seen);
  limit_register = limit_register & seen;
  store(MUTATOR, IN_MANAGED_CODE, 1)
#else
  store(MUTATOR, IN_MANAGED_CODE, 1);
  /* One instruction, so no signal comes between the load and the `and`. */
  atomic {
    load(MUTATOR, LIMIT_MASK, seen);
    limit_register = limit_register & seen
  }
#endif
}

proctype mutator() {
  byte seen;
  bool is_due;
  restore();
end:
  do
  :: /* An interruptible check. */
     is_due = completed > served && !is_masked;
     load(MUTATOR, LIMIT, seen);
     assert(!is_due || seen == 0);
     if
     :: seen == 0 -> serve()
     :: else
     fi
  :: /* A check that runs no handler takes a new block. */
     restore()
  :: !is_masked -> is_masked = true
  :: is_masked ->
     is_masked = false;
#ifndef BREAK_UNMASK_WITHOUT_RESTORING
     restore()
#endif
  :: /* Code with the limit in a register makes checks and foreign calls until a check fails. */
     !is_masked ->
     load(MUTATOR, LIMIT, limit_register);
     resume_managed_code();
     do
     :: d_step { assert(completed <= served || is_signalled || limit_register == 0) };
        if
        :: limit_register == 0 -> break
        :: else
        fi
     :: store(MUTATOR, IN_MANAGED_CODE, 0);
        resume_managed_code()
     od;
     store(MUTATOR, IN_MANAGED_CODE, 0);
     serve()
  od
}

/* It runs on the mutator's thread, between two of its instructions. */
proctype signal_handler() {
  byte flag, mask;
end:
  do
  :: atomic {
       is_signalled;
       is_signalled = false;
       load(MUTATOR, IN_MANAGED_CODE, flag);
       load(MUTATOR, LIMIT_MASK, mask);
       if
       :: flag && mask == 0 -> limit_register = 0
       :: else
       fi;
       flag = 0;
       mask = 0
     }
  od
}

proctype requester() {
  do
  :: begun < 2 ->
     begun++;
#ifdef BREAK_ZERO_BEFORE_REASON
     ring(REQUESTER);
     locked_store(REQUESTER, REASON, 1);
#else
     locked_store(REQUESTER, REASON, 1);
     ring(REQUESTER);
#endif
     is_signalled = true;
     completed++;
end:
     served == completed
  :: else -> break
  od
}

init {
  atomic {
    run flusher(MUTATOR);
    run mutator();
    run signal_handler();
    run requester()
  }
}

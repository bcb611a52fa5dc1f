/* Total store order, as on x86: a process's stores wait in its buffer, where only it can see them,
 * and reach memory in order at any later time. A locked instruction first empties the buffer.
 *
 * A model defines PROCESSES and LOCATIONS, and runs flusher(). */

#define DEPTH 4

byte memory[LOCATIONS];

typedef Buffer {
  byte where[DEPTH];
  byte what[DEPTH];
  byte count
}
Buffer buffer[PROCESSES];
hidden byte i;

inline flush_one(p) {
  memory[buffer[p].where[0]] = buffer[p].what[0];
  for (i : 1 .. DEPTH - 1) {
    buffer[p].where[i - 1] = buffer[p].where[i];
    buffer[p].what[i - 1] = buffer[p].what[i]
  }
  buffer[p].where[DEPTH - 1] = 0;
  buffer[p].what[DEPTH - 1] = 0;
  buffer[p].count--
}

#define drained(p) (buffer[p].count == 0)

inline store(p, location, value) {
  d_step {
    buffer[p].count < DEPTH;
    buffer[p].where[buffer[p].count] = location;
    buffer[p].what[buffer[p].count] = value;
    buffer[p].count++
  }
}

inline load(p, location, result) {
  d_step {
    result = memory[location];
    for (i : 0 .. DEPTH - 1) {
      if
      :: i < buffer[p].count && buffer[p].where[i] == location -> result = buffer[p].what[i]
      :: else
      fi
    }
    skip
  }
}

/* A sequentially consistent store, or a read-modify-write if `value` reads the location. */
inline locked_store(p, location, value) {
  d_step { drained(p); memory[location] = value }
}

inline locked_load(p, location, result) {
  d_step { drained(p); result = memory[location] }
}

proctype flusher(byte p) {
end:
  do
  :: d_step { !drained(p); flush_one(p) }
  od
}

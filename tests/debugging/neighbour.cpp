// The linker puts the type information of HeapExhausted, which the shared library also exports,
// straight after the only table. That is no sign that the table has been left behind.
#include <cstdio>

#include "thunkery/thunkery.hpp"

struct Small : thunkery::Constructor<> {
  thunkery::Value next;
};

int main() try {
  thunkery::Heap heap;
  thunkery::Mutator mutator{heap};
  make<Small>(mutator, thunkery::Value{});
  std::puts("made");
} catch (const thunkery::HeapExhausted&) {
  return 1;
}

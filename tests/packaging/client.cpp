// client.c in C++, which also shows whose code throws the host's exceptions.
#include <dlfcn.h>

#include <iostream>
#include <thunkery/big_integer.hpp>
#include <thunkery/thunkery.hpp>

using thunkery::Mutator;
using thunkery::Value;

struct Square : thunkery::Thunk {
  Value base;
  Value compute(Mutator& mutator) const { return thunkery::big::multiply(mutator, base, base); }
  static thunkery::Code entry;
};
THUNKERY_THUNK(Square)

namespace {

const char* library_of(const char* symbol) {
  Dl_info found{};
  return dladdr(dlsym(RTLD_DEFAULT, symbol), &found) != 0 ? found.dli_fname : "nowhere";
}

}  // namespace

int main() try {
  thunkery::Heap heap{{.verify = true}};
  Mutator mutator{heap};
  const thunkery::Root square{mutator, thunkery::make<Square>(mutator, Value::integer(1 << 20))};
  collect(mutator);
  std::cout << thunkery::big::to_string(force(mutator, square)) << '\n'
            << library_of("malloc") << '\n';
  thunkery::big::quot(mutator, Value::integer(1), Value::integer(0));
  return 1;
} catch (const std::exception&) {
  std::cout << library_of("_Unwind_RaiseException") << '\n';
}

// usage: client shared | client plugin FILE | client register | client use
// Uses the tables of a shared library. With USES_PLAIN, it also names one that is not declared so.
#include <dlfcn.h>

#include <iostream>
#include <string_view>

#include "library.hpp"

using namespace thunkery;  // NOLINT(google-build-using-namespace)

namespace {

Value from_plugin(Mutator& mutator, const char* file) {
  void* plugin = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  const Word thunk = reinterpret_cast<Word (*)(Mutator&)>(dlsym(plugin, "make_in_plugin"))(mutator);
  dlclose(plugin);
  return Value::from_bits(thunk);
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  Heap heap{{.verify = true}};
  Mutator mutator{heap};
  set_violation_handler(heap, [](std::span<const Violation> found) {
    throw std::runtime_error{to_string(found[0])};
  });
#ifdef USES_PLAIN
  info_of<Plain>();
#endif
  const std::string_view mode = argv[1];
  Root<> value{mutator};
  if (mode == "shared" || mode == "plugin") {
    value = mode == "shared" ? make<Shared>(mutator, 21) : from_plugin(mutator, argv[2]);
    collect(mutator);
    value = force(mutator, value);
    if (!value.get().is<Answer>()) return 1;
  } else {
    // `use` is what generated code does: it writes the label into a header.
    const Info info =
        mode == "register" ? register_table(emitted_info) : Info{address_of(emitted_info)};
    value = make<Answer>(mutator, 42);
    Closure::create(value.get().address(), info);
  }
  collect(mutator);
  std::cout << show(value) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 1;
}

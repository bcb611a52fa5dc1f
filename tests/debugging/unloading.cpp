// unloading LIBRARY...: takes backtraces through each of them, loaded in the place of the last.
#include <dlfcn.h>

#include <cstdio>
#include <span>

#include "thunkery/thunkery.hpp"

int main(int argc, char** argv) try {
  thunkery::Heap heap{{.profile = "/dev/null", .profile_interval = 256}};
  thunkery::Mutator mutator{heap};
  for (const char* file : std::span{argv + 1, argv + argc}) {
    void* library = dlopen(file, RTLD_NOW);
    reinterpret_cast<int (*)(void (*)(void*), void*)>(dlsym(library, "pass_through"))(
        [](void* own) { make_array(*static_cast<thunkery::Mutator*>(own), 1000); }, &mutator);
    dlclose(library);
  }
  std::puts("sampled");
} catch (const std::exception&) {
  return 1;
}

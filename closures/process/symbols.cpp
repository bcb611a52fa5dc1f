#include "closures/process/symbols.hpp"

#include <absl/debugging/symbolize.h>
#include <absl/strings/str_format.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "closures/process/uncancellable.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

std::string demangled(const char* name) {
  const std::unique_ptr<char, decltype(&std::free)> text{
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free};
  return text != nullptr ? text.get() : name;
}

/// Null if it is in none. The executable's has no name.
link_map* object_at(Address address, Dl_info& info) {
  void* object = nullptr;
  return dladdr1(pointer_to<void>(address), &info, &object, RTLD_DL_LINKMAP) != 0
             ? static_cast<link_map*>(object)
             : nullptr;
}

}  // namespace

Symbol symbol_at(Address address) {
  Dl_info info{};
  const link_map* object = object_at(address, info);
  if (object == nullptr) return {};
  // This reads the file's full symbol table, for code. The dynamic linker knows what is exported.
  std::array<char, 512> name{};
  const bool is_known = absl::Symbolize(pointer_to<void>(address), name.data(), name.size());
  const std::string exported = info.dli_sname != nullptr ? demangled(info.dli_sname) : "";
  return {.name = is_known ? name.data() : exported,
          .object = info.dli_fname,
          .offset = address - object->l_addr};
}

std::optional<std::string> displacement_of(Address address) {
  Dl_info info{};
  const link_map* executable = object_at(address, info);
  if (executable == nullptr || *executable->l_name != '\0' || address_of(info.dli_saddr) != address)
    return std::nullopt;
  void* symbol = nullptr;
  dladdr1(pointer_to<void>(address), &info, &symbol, RTLD_DL_SYMENT);
  const bool is_stub = static_cast<const ElfW(Sym)*>(symbol)->st_shndx == SHN_UNDEF;

  for (const link_map* library = executable->l_next; library != nullptr;
       library = library->l_next) {
    void* handle = dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    const Address original = address_of(dlsym(handle, info.dli_sname));
    dlclose(handle);
    Dl_info definition{};
    if (original == address || object_at(original, definition) == nullptr) continue;
    return absl::StrFormat(
        "%s gave %s this address in the executable, and left its table before %#x in %s. Compile "
        "the executable with -fPIC, or declare the type with THUNKERY_SHARED_TABLE",
        is_stub ? "a PLT stub" : "a copy relocation", demangled(info.dli_sname), original,
        definition.dli_fname);
  }
  return std::nullopt;
}

void keep_loaded(Address address) {
  Dl_info info{};
  const link_map* object = object_at(address, info);
  if (object != nullptr && *object->l_name != '\0')
    dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

bool read_safely(Address address, void* to, std::size_t bytes) {
  const Uncancellable uncancellable;
  // The kernel does the reading, and says if it cannot. Sanitizers would intercept write() itself.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  const auto wanted = static_cast<long>(bytes);
  const bool is_read =
      syscall(SYS_write, ends[1], address, bytes) == wanted && read(ends[0], to, bytes) == wanted;
  for (const int end : ends) close(end);
  return is_read;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

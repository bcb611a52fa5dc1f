// What the dynamic linker knows about an address.
#pragma once

#include <optional>
#include <string>

#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

struct Symbol {
  /// Demangled. Either is empty if it is not known.
  std::string name;
  std::string object;
  /// The address as that file has it.
  Address offset = 0;
};

Symbol symbol_at(Address address);

/// If the address is an executable's stand-in for a symbol of a shared library, says which, by
/// what kind of relocation, and what to do about it.
std::optional<std::string> displacement_of(Address address);

/// Keeps the shared library that the address lies in, if any, from being unloaded.
void keep_loaded(Address address);

/// False, and no fault, if the memory cannot be read. It takes at most a page.
bool read_safely(Address address, void* to, std::size_t bytes);

}  // namespace thunkery::inline THUNKERY_VARIANT

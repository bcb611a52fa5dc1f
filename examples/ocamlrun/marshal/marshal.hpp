// Values to and from bytes, exactly as OCaml writes them. Neither way recurses.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "values/blocks.hpp"

namespace ocamlrun {

class Runtime;

struct MarshalOptions {
  bool keeps_sharing = true;
  /// Whether to refuse what a 32-bit machine could not read.
  bool fits_32_bits = false;
};

/// Never collects. Throws Invalid_argument for a function or an abstract value.
std::string marshal(Value value, MarshalOptions options);

/// The size of marshalled data with its header, from its first wire::small_header_size bytes.
/// Throws Failure, with a message that starts with `caller`.
std::size_t marshalled_size(std::string_view start, std::string_view caller);

/// `bytes` must not move. Throws Failure if they are damaged or cut short.
Value unmarshal(Runtime& runtime, std::string_view bytes);

}  // namespace ocamlrun

// The Marshal module.
#include "marshal/format.hpp"
#include "marshal/marshal.hpp"
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

/// Marshal.extern_flags.
enum class MarshalFlag : std::uint8_t { no_sharing, closures, compat_32 };

std::string marshal_with(Value value, Value flags) {
  MarshalOptions options;
  for (; flags.is_pointer(); flags = field_at(flags, 1)) {
    const auto flag = static_cast<MarshalFlag>(field_at(flags, 0).as_integer());
    if (flag == MarshalFlag::no_sharing) options.keeps_sharing = false;
    if (flag == MarshalFlag::compat_32) options.fits_32_bits = true;
  }
  return marshal(value, options);
}

std::size_t marshal_into(std::span<char> buffer, std::size_t start, std::size_t room, Value value,
                         Value flags) {
  const std::string bytes = marshal_with(value, flags);
  if (bytes.size() > room) throw_failure("Marshal.to_buffer: buffer overflow");
  return bytes.copy(buffer.data() + start, room);
}

Value input_value(Runtime& runtime, Channel& channel) {
  std::string bytes;
  const auto keep = [&](std::string_view part) { bytes += part; };
  if (channel.read(wire::small_header_size, keep) == 0) throw_predefined(Predefined::end_of_file);
  channel.read(marshalled_size(bytes, "input_value") - wire::small_header_size, keep);
  return unmarshal(runtime, bytes);
}

Value unmarshal_bytes(Runtime& runtime, Value bytes, std::size_t start) {
  const thunkery::Pin still{runtime.heap, bytes};
  return unmarshal(runtime, text_of(bytes).substr(start));
}

/// Marshal counts every header as small.
std::size_t data_size(std::string_view bytes, std::size_t start) {
  return marshalled_size(bytes.substr(start), "Marshal.data_size") - wire::small_header_size;
}

}  // namespace

void add_marshal_primitives(Primitives& primitives) {
  primitives.add("caml_output_value", [](Channel& channel, Value value, Value flags) {
    channel.write(marshal_with(value, flags));
  });
  primitives.add<marshal_with>("caml_output_value_to_string");
  primitives.add<marshal_with>("caml_output_value_to_bytes");
  primitives.add<marshal_into>("caml_output_value_to_buffer");
  primitives.add<input_value>("caml_input_value");
  primitives.add<unmarshal_bytes>("caml_input_value_from_bytes");
  primitives.add<data_size>("caml_marshal_data_size");
}

}  // namespace ocamlrun

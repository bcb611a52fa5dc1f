// The primitives of in_channel and out_channel.
#include <sys/ioctl.h>
#include <unistd.h>

#include "marshal/big_endian.hpp"
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

template <Channel::Direction Way>
Value open_descriptor(Runtime& runtime, int descriptor) {
  const auto channel = std::make_shared<Channel>(descriptor, Way, runtime.signals);
  if (Way == Channel::Direction::out) runtime.open_channels.push_back(channel);
  return make_channel_block(runtime.mutator, channel);
}

void close_channel(Runtime& runtime, Value block) {
  std::erase(runtime.open_channels, channel_of(block));
  channel_of(block)->close();
}

/// The latest first.
Value list_out_channels(Runtime& runtime) {
  thunkery::Root<> list{runtime.mutator};
  for (const auto& channel : runtime.open_channels) {
    const Value block = make_channel_block(runtime.mutator, channel);
    list = make_block(runtime.mutator, BlockTag::plain, block, list.get());
  }
  return list;
}

void output_bytes(Channel& channel, std::string_view bytes, std::size_t start, std::size_t count) {
  channel.write(bytes.substr(start, count));
}

void output_binary_int(Channel& channel, Int n) {
  std::string bytes;
  append_big_endian<std::int32_t>(bytes, n);
  channel.write(bytes);
}

std::size_t input_bytes(Channel& channel, Rooted bytes, std::size_t start, std::size_t most) {
  if (most == 0) return 0;
  const std::string_view next = channel.peek();
  const std::size_t count = next.copy(bytes_of(bytes).data() + start, most);
  channel.skip(count);
  return count;
}

template <std::integral T>
T input_number(Channel& channel) {
  std::array<char, sizeof(T)> bytes{};
  char* next = bytes.data();
  const auto keep = [&](std::string_view part) { next += part.copy(next, part.size()); };
  if (channel.read(sizeof(T), keep) != sizeof(T)) throw_predefined(Predefined::end_of_file);
  return read_big_endian<T>(bytes.data());
}

/// The length of the next line with its newline, or else the negated length of what there is.
Int scan_line(Channel& channel) {
  const std::string_view line = channel.peek_line();
  return line.ends_with('\n') ? std::ssize(line) : -std::ssize(line);
}

int terminal_rows(Channel& channel) {
  winsize size{};
  return ioctl(channel.descriptor(), TIOCGWINSZ, &size) == 0 ? size.ws_row : -1;
}

}  // namespace

void add_input_output_primitives(Primitives& primitives) {
  primitives.add<open_descriptor<Channel::Direction::in>>("caml_ml_open_descriptor_in");
  primitives.add<open_descriptor<Channel::Direction::out>>("caml_ml_open_descriptor_out");
  primitives.add<close_channel>("caml_ml_close_channel");
  primitives.add<list_out_channels>("caml_ml_out_channels_list");
  // Text and binary are the same on Unix, and a channel's name is only for a runtime's warnings.
  primitives.add("caml_ml_set_binary_mode", [] {});
  primitives.add("caml_ml_set_channel_name", [] {});

  primitives.add<output_bytes>("caml_ml_output");
  primitives.add<output_bytes>("caml_ml_output_bytes");
  primitives.add<output_binary_int>("caml_ml_output_int");
  primitives.add("caml_ml_output_char", [](Channel& channel, char c) { channel.write({&c, 1}); });
  primitives.add("caml_ml_flush", [](Channel& channel) { channel.flush(); });

  primitives.add<input_bytes>("caml_ml_input");
  primitives.add<input_number<std::uint8_t>>("caml_ml_input_char");
  primitives.add<input_number<std::int32_t>>("caml_ml_input_int");
  primitives.add<scan_line>("caml_ml_input_scan_line");

  for (const std::string way : {"in", "out"}) {
    const std::string position = "caml_ml_pos_" + way;
    primitives.add(position, [](Channel& channel) { return channel.position(); });
    primitives.add(position + "_64", [](Channel& channel) { return Int64{channel.position()}; });
    const std::string seek = "caml_ml_seek_" + way;
    primitives.add(seek, [](Channel& channel, Int to) { channel.seek(to); });
    primitives.add(seek + "_64", [](Channel& channel, Int64 to) { channel.seek(to.n); });
  }
  primitives.add("caml_ml_channel_size", [](Channel& channel) { return channel.size(); });
  primitives.add("caml_ml_channel_size_64", [](Channel& channel) { return Int64{channel.size()}; });
  primitives.add("caml_sys_isatty",
                 [](Channel& channel) { return isatty(channel.descriptor()) == 1; });
  primitives.add<terminal_rows>("caml_terminfo_rows");
}

}  // namespace ocamlrun

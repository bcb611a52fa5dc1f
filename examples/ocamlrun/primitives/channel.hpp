// A file descriptor with a buffer: an in_channel or an out_channel. Failures throw Sys_error.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "values/blocks.hpp"

namespace ocamlrun {

class Signals;

class Channel {
 public:
  enum class Direction : bool { in, out };

  Channel(int descriptor, Direction direction, Signals& signals);

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] std::int64_t position() const;
  [[nodiscard]] std::int64_t size() const;
  void seek(std::int64_t position);
  /// Drops what is in the buffer. Closing again does nothing.
  void close();

  void write(std::string_view bytes);
  /// Does nothing once the channel is closed.
  void flush();

  // Waiting for input runs signal handlers, so whatever reads is a safe point.

  /// The bytes that come next: at least one, except at the end of the file.
  std::string_view peek();
  /// The same, as far as a newline if the buffer can hold one.
  std::string_view peek_line();
  void skip(std::size_t count) { start_ += count; }

  /// Gives `count` bytes to `use` a part at a time, or all that there are. Returns how many.
  std::size_t read(std::size_t count, std::invocable<std::string_view> auto use) {
    std::size_t done = 0;
    while (done < count) {
      const std::string_view part = peek().substr(0, count - done);
      if (part.empty()) break;
      skip(part.size());
      use(part);
      done += part.size();
    }
    return done;
  }

 private:
  [[nodiscard]] std::string_view buffered() const {
    return {buffer_.data() + start_, end_ - start_};
  }
  /// Whether there was room for more, and more came.
  bool read_more();

  int descriptor_;
  Direction direction_;
  Signals& signals_;
  /// Where the descriptor is in its file.
  std::int64_t offset_;
  /// The part of the buffer that is yet to be read, or written out.
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::array<char, 65536> buffer_;
};

/// The output channels that are open. `exit` flushes them, even those that nothing else reaches.
using OpenChannels = std::vector<std::shared_ptr<Channel>>;

/// A custom block that shares in the channel, through a Resource.
Value make_channel_block(Mutator& mutator, std::shared_ptr<Channel> channel);

inline const std::shared_ptr<Channel>& channel_of(Value block) {
  return *static_cast<std::shared_ptr<Channel>*>(field_at(block, 0).as<thunkery::Resource>()->data);
}

}  // namespace ocamlrun

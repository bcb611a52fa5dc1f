#include "primitives/channel.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "errors.hpp"
#include "primitives/signals.hpp"

namespace ocamlrun {
namespace {

const Info channel_table =
    make_table("Channel", BlockTag::custom, thunkery::PointersFirst{.values = 1});

}  // namespace

Channel::Channel(int descriptor, Direction direction, Signals& signals)
    : descriptor_{descriptor},
      direction_{direction},
      signals_{signals},
      offset_{lseek(descriptor, 0, SEEK_CUR)} {}

std::int64_t Channel::position() const {
  const std::int64_t waiting = std::ssize(buffered());
  return direction_ == Direction::in ? offset_ - waiting : offset_ + waiting;
}

std::int64_t Channel::size() const {
  const std::int64_t end = or_sys_error(lseek(descriptor_, 0, SEEK_END));
  or_sys_error(lseek(descriptor_, offset_, SEEK_SET));
  return end;
}

void Channel::seek(std::int64_t position) {
  if (direction_ == Direction::out) {
    flush();
  } else if (is_open() && position <= offset_ && position >= offset_ - static_cast<Int>(end_)) {
    start_ = end_ - static_cast<std::size_t>(offset_ - position);
    return;
  }
  offset_ = or_sys_error(lseek(descriptor_, position, SEEK_SET));
  start_ = end_ = 0;
}

void Channel::close() {
  start_ = end_ = 0;
  if (is_open()) or_sys_error(::close(std::exchange(descriptor_, -1)));
}

void Channel::write(std::string_view bytes) {
  if (!is_open() && !bytes.empty()) {
    errno = EBADF;
    throw_sys_error();
  }
  while (!bytes.empty()) {
    if (end_ == buffer_.size()) flush();
    const std::size_t count = bytes.copy(&buffer_[end_], buffer_.size() - end_);
    end_ += count;
    bytes.remove_prefix(count);
  }
}

void Channel::flush() {
  while (start_ != end_) {
    const ssize_t count = or_sys_error(::write(descriptor_, &buffer_[start_], end_ - start_));
    start_ += static_cast<std::size_t>(count);
    offset_ += count;
  }
  start_ = end_ = 0;
}

std::string_view Channel::peek() {
  if (start_ == end_) read_more();
  return buffered();
}

std::string_view Channel::peek_line() {
  while (true) {
    const std::size_t newline = buffered().find('\n');
    if (newline != std::string_view::npos) return buffered().substr(0, newline + 1);
    if (!read_more()) return buffered();
  }
}

bool Channel::read_more() {
  if (buffered().size() == buffer_.size()) return false;
  // First, because a handler may use this very channel.
  signals_.wait_for_input(descriptor_);
  std::memmove(buffer_.data(), buffered().data(), buffered().size());
  end_ -= std::exchange(start_, 0);
  const ssize_t count =
      or_sys_error(::read(descriptor_, buffer_.data() + end_, buffer_.size() - end_));
  end_ += static_cast<std::size_t>(count);
  offset_ += count;
  return count != 0;
}

Value make_channel_block(Mutator& mutator, std::shared_ptr<Channel> channel) {
  using Share = std::shared_ptr<Channel>;
  Value resource = make_resource(mutator, new Share{std::move(channel)}, sizeof(Channel),
                                 [](void* share) { delete static_cast<Share*>(share); });
  return make_closure(mutator, channel_table, {&resource, 1});
}

}  // namespace ocamlrun

#include "executable.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "errors.hpp"
#include "marshal/big_endian.hpp"

namespace ocamlrun {
namespace {

constexpr std::string_view executable_magic = "Caml1999X030";
/// The part that every version of OCaml shares.
constexpr std::string_view any_version_magic = executable_magic.substr(0, 9);
constexpr std::size_t section_name_size = 4;

/// Removes and returns the last bytes of `rest`.
std::string_view take_last(std::string_view& rest, std::size_t count) {
  if (count > rest.size()) {
    throw FatalError{"the file is cut short: its sections are larger than it is"};
  }
  const std::string_view last = rest.substr(rest.size() - count);
  rest.remove_suffix(count);
  return last;
}

std::size_t take_last_size(std::string_view& rest) {
  return read_big_endian<std::uint32_t>(take_last(rest, sizeof(std::uint32_t)).data());
}

void take_magic(std::string_view& rest) {
  const std::string_view first_line = rest.substr(0, rest.find('\n'));
  const std::string_view magic = take_last(rest, std::min(rest.size(), executable_magic.size()));
  if (magic == executable_magic) return;
  if (magic.starts_with(any_version_magic)) {
    throw FatalError{absl::StrFormat(
        "the file is bytecode of another version of OCaml: it is marked %s, and 4.13 is %s", magic,
        executable_magic)};
  }
  if (first_line.starts_with("#!") && first_line.ends_with("ocamlrun")) {
    throw FatalError{"the file is cut short: it starts as bytecode does, but has no trailer"};
  }
  throw FatalError{"the file is not an OCaml bytecode executable"};
}

}  // namespace

Executable::Mapping::Mapping(const std::string& path) {
  const auto require = [](bool succeeded) {
    if (!succeeded) throw FatalError{std::generic_category().message(errno)};
  };
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  require(descriptor >= 0);
  const absl::Cleanup close_it = [&] { close(descriptor); };
  struct stat status {};
  require(fstat(descriptor, &status) == 0);
  if (!S_ISREG(status.st_mode)) throw FatalError{"this is not a regular file"};
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return;
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  require(start != MAP_FAILED);
  bytes = {static_cast<const char*>(start), size};
}

Executable::Mapping::~Mapping() {
  if (!bytes.empty()) munmap(const_cast<char*>(bytes.data()), bytes.size());
}

Executable::Executable(const std::string& path) : file_{path} {
  std::string_view rest = file_.bytes;
  take_magic(rest);
  const std::size_t count = take_last_size(rest);
  std::string_view contents = take_last(rest, count * (section_name_size + sizeof(std::uint32_t)));
  while (!contents.empty()) {
    const std::size_t size = take_last_size(contents);
    sections_.push_back({take_last(contents, section_name_size), take_last(rest, size)});
  }
}

std::vector<std::string> Executable::primitive_names() const {
  const std::string_view names = section("PRIM");
  return absl::StrSplit(absl::string_view{names.data(), names.size()}, '\0', absl::SkipEmpty{});
}

std::string_view Executable::section(std::string_view name) const {
  for (const Section& each : sections_) {
    if (each.name == name) return each.bytes;
  }
  throw FatalError{absl::StrFormat("the file has no %s section", name)};
}

}  // namespace ocamlrun

#include "toolchain.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>
#include <vector>

#include "configuration.hpp"

namespace lazy {
namespace {

[[noreturn]] void throw_system_error(const std::string& what, int error = errno) {
  throw std::system_error{error, std::generic_category(), what};
}

std::vector<char*> null_terminated(std::span<char*> arguments) {
  std::vector<char*> all{arguments.begin(), arguments.end()};
  all.push_back(nullptr);
  return all;
}

/// Says whether it succeeded.
bool spawn(std::vector<std::string> command, const std::string& input) {
  const int file = memfd_create("input", MFD_CLOEXEC);
  if (file < 0 || pwrite(file, input.data(), input.size(), 0) != std::ssize(input)) {
    throw_system_error("cannot hold the generated C");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const absl::Cleanup release = [&] {
    posix_spawn_file_actions_destroy(&actions);
    close(file);
  };
  posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);

  std::vector<char*> words;
  words.reserve(command.size());
  for (std::string& word : command) words.push_back(word.data());
  pid_t child = 0;
  const int error =
      posix_spawn(&child, words.front(), &actions, nullptr, null_terminated(words).data(), environ);
  if (error != 0) throw_system_error("cannot run " + command.front(), error);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// Gives a descriptor of an executable that has no name left.
int build_unnamed(const std::string& c) {
  std::string directory = std::filesystem::temp_directory_path() / "thunkery-lazy-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr) throw_system_error("cannot create " + directory);
  const absl::Cleanup remove = [&] {
    std::error_code ignored;
    std::filesystem::remove_all(directory, ignored);
  };
  const std::string executable = directory + "/program";
  build(c, executable);
  return open(executable.c_str(), O_RDONLY | O_CLOEXEC);
}

}  // namespace

void build(const std::string& c, const std::filesystem::path& executable) {
  std::vector<std::string> command{c_command.begin(), c_command.end()};
  // An absolute path cannot be taken for an option, or for a file of them.
  command.insert(command.end(), {"-o", std::filesystem::absolute(executable)});
  if (const char* flags = secure_getenv("CFLAGS")) {
    for (const absl::string_view flag : absl::StrSplit(flags, ' ', absl::SkipEmpty{})) {
      command.emplace_back(flag);
    }
  }
  if (!spawn(command, c)) throw std::runtime_error{"the C compiler failed"};
}

void run(const std::string& c, std::span<char*> arguments) {
  fexecve(build_unnamed(c), null_terminated(arguments).data(), environ);
  throw_system_error("cannot run the compiled program");
}

}  // namespace lazy

// Sys: files and the process.
#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <vector>

#include "primitives/primitives.hpp"

// A program has one thread, so the C library's functions that are unsafe with several will do.
// NOLINTBEGIN(concurrency-mt-unsafe)

namespace ocamlrun {
namespace {

bool has_null(std::string_view text) { return text.find('\0') != std::string_view::npos; }

std::string as_path(std::string_view name) {
  if (has_null(name)) {
    errno = ENOENT;
    throw_sys_error(name.substr(0, name.find('\0')));
  }
  return std::string{name};
}

template <int (*Call)(const char*)>
void on_path(std::string_view name) {
  or_sys_error(Call(as_path(name).c_str()), name);
}

int open_file(std::string_view name, Value flag_list, mode_t permissions) {
  // The constructors of `open_flag`.
  constexpr std::array known{O_RDONLY, O_WRONLY, O_APPEND | O_WRONLY, O_CREAT, O_TRUNC, O_EXCL,
                             0,        0,        O_NONBLOCK};
  int flags = O_CLOEXEC;
  for (; flag_list.is_pointer(); flag_list = field_at(flag_list, 1)) {
    flags |= known.at(as_index(field_at(flag_list, 0)));
  }
  return or_sys_error(open(as_path(name).c_str(), flags, permissions), name);
}

bool file_exists(std::string_view name) {
  return !has_null(name) && access(std::string{name}.c_str(), F_OK) == 0;
}

bool is_directory(std::string_view name) {
  struct stat status {};
  or_sys_error(stat(as_path(name).c_str(), &status), name);
  return S_ISDIR(status.st_mode);
}

Value read_directory(Mutator& mutator, std::string_view name) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory{opendir(as_path(name).c_str()), closedir};
  if (!directory) throw_sys_error(name);
  std::vector<std::string> names;
  while (const dirent* entry = readdir(directory.get())) names.emplace_back(entry->d_name);
  std::erase_if(names, [](const std::string& each) { return each == "." || each == ".."; });
  return make_string_array(mutator, names);
}

std::string working_directory() {
  const std::unique_ptr<char, void (*)(void*)> name{getcwd(nullptr, 0), std::free};
  if (!name) throw_sys_error();
  return name.get();
}

template <char* (*Lookup)(const char*)>
std::string get_environment(std::string_view name) {
  const char* text = has_null(name) ? nullptr : Lookup(std::string{name}.c_str());
  if (text == nullptr) throw_predefined(Predefined::not_found);
  return text;
}

int run_command(std::string_view command) {
  const int status = or_sys_error(std::system(as_path(command).c_str()), command);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 255;
}

double processor_seconds(bool includes_children) {
  const auto seconds_of = [](auto who) {
    rusage usage{};
    getrusage(who, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  };
  return seconds_of(RUSAGE_SELF) + (includes_children ? seconds_of(RUSAGE_CHILDREN) : 0);
}

Value random_seed(Mutator& mutator) {
  std::random_device entropy;
  return make_record(mutator, entropy(), entropy(), entropy(), entropy());
}

void add_file_primitives(Primitives& primitives) {
  primitives.add<open_file>("caml_sys_open");
  primitives.add("caml_sys_close", [](int descriptor) { close(descriptor); });
  primitives.add<file_exists>("caml_sys_file_exists");
  primitives.add<is_directory>("caml_sys_is_directory");
  primitives.add<read_directory>("caml_sys_read_directory");
  primitives.add<working_directory>("caml_sys_getcwd");
  primitives.add<on_path<chdir>>("caml_sys_chdir");
  primitives.add<on_path<unlink>>("caml_sys_remove");
  primitives.add<on_path<rmdir>>("caml_sys_rmdir");
  primitives.add("caml_sys_mkdir", [](std::string_view name, mode_t permissions) {
    or_sys_error(mkdir(as_path(name).c_str(), permissions), name);
  });
  primitives.add("caml_sys_rename", [](std::string_view from, std::string_view to) {
    or_sys_error(std::rename(as_path(from).c_str(), as_path(to).c_str()));
  });
}

void add_process_primitives(Primitives& primitives) {
  primitives.add("caml_sys_argv", [](Runtime& runtime) { return runtime.argv.get(); });
  primitives.add("caml_sys_modify_argv", [](Runtime& runtime, Value argv) { runtime.argv = argv; });
  primitives.add("caml_sys_executable_name",
                 [](Runtime& runtime) { return runtime.executable_name; });
  primitives.add<get_environment<secure_getenv>>("caml_sys_getenv");
  primitives.add<get_environment<getenv>>("caml_sys_unsafe_getenv");
  primitives.add<run_command>("caml_sys_system_command");
  primitives.add("caml_sys_exit", [](int status) { throw Exit{status}; });
  primitives.add("caml_sys_time", [] { return processor_seconds(false); });
  primitives.add<processor_seconds>("caml_sys_time_include_children");
  primitives.add<random_seed>("caml_sys_random_seed");
  primitives.add("caml_install_signal_handler", [](Runtime& runtime, Int signal, Value behaviour) {
    return runtime.signals.set_behaviour(signal, behaviour);
  });
}

}  // namespace

void add_system_primitives(Primitives& primitives) {
  add_file_primitives(primitives);
  add_process_primitives(primitives);
}

}  // namespace ocamlrun

// NOLINTEND(concurrency-mt-unsafe)

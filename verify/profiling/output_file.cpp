#include "verify/profiling/output_file.hpp"

#include <absl/strings/str_format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>

#include "closures/process/lasting.hpp"
#include "closures/process/locks.hpp"
#include "closures/process/uncancellable.hpp"
#include "thunkery/errors.hpp"
#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

namespace fs = std::filesystem;

bool is_same_file(const std::string& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/// 1 for the first of this process's heaps to ask.
unsigned next_number_for(const fs::path& path) {
  const auto lock = hold(ProcessLock::output_names);
  static constinit Lasting<std::map<fs::path, unsigned>> given;
  std::error_code ignored;
  unsigned& number = (*given)[fs::absolute(path, ignored)];
  // A file that has been moved away leaves its name free.
  return number = fs::exists(path, ignored) ? number + 1 : 1;
}

}  // namespace

OutputFile::OutputFile(const char* option, const std::string& path)
    : option_{option}, path_{path}, file_{stderr}, process_{getpid()} {
  if (path == "-") return;
  const fs::path wanted{path};
  std::error_code ignored;
  // A stream that has been redirected to a file has its own place there, and is not ours to empty.
  for (std::FILE* stream : {stdout, stderr}) {
    file_ = stream;
    if (is_same_file(path, fileno(stream))) return;
  }
  const bool is_stream = fs::is_other(wanted, ignored) || path.starts_with("/dev/fd/");
  do {
    if (const unsigned number =
            is_stream || fs::is_directory(wanted, ignored) ? 1 : next_number_for(wanted);
        number > 1) {
      path_ =
          fs::path{wanted}.replace_extension(std::to_string(number) + wanted.extension().string());
    }
    file_ = std::fopen(path_.c_str(), "ae");
    if (file_ == nullptr) throw OptionError{problem()};
  } while (!is_stream && !try_claim());
}

bool OutputFile::try_claim() {
  if (flock(fileno(file_), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close();
    return false;
  }
  if (ftruncate(fileno(file_), 0) == 0) return true;
  const std::string why = problem();
  close();
  throw OptionError{why};
}

std::string OutputFile::problem() const {
  const std::error_code error{errno, std::generic_category()};
  return absl::StrFormat("thunkery: %s cannot write \"%s\": %s", option_,
                         verifier::printable(path_), error.message());
}

void OutputFile::write(std::string_view text) noexcept {
  const Uncancellable uncancellable;
  if (file_ == nullptr || (file_ != stderr && getpid() != process_)) return;
  if (std::fwrite(text.data(), 1, text.size(), file_) == text.size() && std::fflush(file_) == 0)
    return;
  absl::FPrintF(stderr, "%s\n", problem());
  close();
}

void OutputFile::close() noexcept {
  std::FILE* file = std::exchange(file_, nullptr);
  if (file == nullptr || file == stdout || file == stderr) return;
  const Uncancellable uncancellable;
  // A forked child shares the lock, and would keep it.
  if (getpid() == process_) flock(fileno(file), LOCK_UN);
  std::fclose(file);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

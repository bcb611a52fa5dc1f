#include "tool/child.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <exception>
#include <system_error>

namespace tool {
namespace {

template <class Result>
Result checked(const char* call, Result result) {
  if (result < 0) throw std::system_error{errno, std::generic_category(), call};
  return result;
}

double seconds_in(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

/// A file in memory. Unlike a pipe it never fills, so the parent can simply wait.
class Mailbox {
 public:
  Mailbox() = default;
  ~Mailbox() { close(descriptor_); }
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[nodiscard]] std::string contents() const {
    std::string text(static_cast<std::size_t>(checked("lseek", lseek(descriptor_, 0, SEEK_END))),
                     0);
    checked("pread", pread(descriptor_, text.data(), text.size(), 0));
    return text;
  }

 private:
  int descriptor_ = checked("memfd_create", memfd_create("thunkery-bench", 0));
};

[[noreturn]] void be_the_child(absl::FunctionRef<std::string()> body, const Mailbox& answer,
                               const Mailbox& errors) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(errors.descriptor(), STDERR_FILENO);
  try {
    _exit(dprintf(answer.descriptor(), "%s", body().c_str()) < 0 ? 1 : 0);
  } catch (const std::exception& error) {
    absl::FPrintF(stderr, "%s\n", error.what());
    _exit(1);
  }
}

}  // namespace

ChildResult run_in_child(absl::FunctionRef<std::string()> body) {
  const Mailbox answer;
  const Mailbox errors;
  const pid_t child = checked("fork", fork());
  if (child == 0) be_the_child(body, answer, errors);

  int status = 0;
  rusage usage{};
  checked("wait4", wait4(child, &status, 0, &usage));
  ChildResult result;
  result.peak_resident_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) << 10U;
  result.cpu_s = seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime);
  std::string messages = errors.contents();
  if (WIFSIGNALED(status)) {
    result.failure = absl::StrFormat("killed by signal %d (%s)", WTERMSIG(status),
                                     sigdescr_np(WTERMSIG(status)));
  } else if (status == 0) {
    result.answer = answer.contents();
  } else {
    absl::StripTrailingAsciiWhitespace(&messages);
    const std::size_t last_line = messages.rfind('\n') + 1;
    result.failure = std::string{absl::StripPrefix(messages.substr(last_line), "thunkery: ")};
    if (result.failure.empty()) {
      result.failure = absl::StrFormat("exit status %d", WEXITSTATUS(status));
    }
    messages.resize(last_line);
  }
  absl::FPrintF(stderr, "%s", messages);
  return result;
}

}  // namespace tool

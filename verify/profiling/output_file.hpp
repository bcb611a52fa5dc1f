// A file that an option names.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <string_view>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

/// Nothing is held back, so what has been written survives a crash, and a fork does not repeat it.
class OutputFile {
 public:
  /// "-" is standard error. If another heap has written to the path, in this process or in one that
  /// is still running, this takes "name.2.ext" and so on. Throws OptionError.
  OutputFile(const char* option, const std::string& path);
  ~OutputFile() { close(); }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// A failure is said once, on standard error. A forked child leaves its parent's file alone.
  void write(std::string_view text) noexcept;
  /// Later writes are dropped.
  void close() noexcept;

 private:
  [[nodiscard]] std::string problem() const;
  bool try_claim();

  const char* option_;
  std::string path_;
  std::FILE* file_ = nullptr;
  pid_t process_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

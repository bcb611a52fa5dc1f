// Places in a program's text, and the error that names one.
#pragma once

#include <absl/strings/str_cat.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace lazy {

/// Both count from 1, and a column counts characters.
struct Position {
  std::string_view file;
  int line = 1;
  int column = 1;

  [[nodiscard]] std::string text() const {
    return absl::StrCat(std::string{file}, ":", line, ":", column);
  }
};

struct SourceError : std::runtime_error {
  template <class... Parts>
  explicit SourceError(Position at, const Parts&... message)
      : std::runtime_error{absl::StrCat(at.text(), ": error: ", message...)} {}
};

}  // namespace lazy

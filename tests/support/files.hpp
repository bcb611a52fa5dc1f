// A folder for what a test writes.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace thunkery::test {

class Folder {
 public:
  Folder() { std::filesystem::create_directories(path_); }
  ~Folder() { std::filesystem::remove_all(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  [[nodiscard]] std::string path(const std::string& name) const { return path_ / name; }
  /// Such as `log="FOLDER/name"`.
  [[nodiscard]] std::string option(const std::string& option, const std::string& name) const {
    return option + "=\"" + path(name) + "\",";
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    std::ifstream file{path(name)};
    return {std::istreambuf_iterator<char>{file}, {}};
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("thunkery test " + std::to_string(getpid()));
};

}  // namespace thunkery::test

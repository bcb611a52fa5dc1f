// A folder for what a test writes.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace thunkery::test {

inline std::string read_file(const std::string& path) {
  std::ifstream file{path};
  return {std::istreambuf_iterator<char>{file}, {}};
}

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
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path(name)); }
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream{path(name)} << text;
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("thunkery test " + std::to_string(getpid()));
};

}  // namespace thunkery::test

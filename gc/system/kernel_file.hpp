// Reading numbers from the kernel's files.
#pragma once

#include <filesystem>
#include <fstream>
#include <locale>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Not in the host's locale, where a space may part the digits of one number.
inline std::ifstream kernel_file(const std::filesystem::path& path) {
  std::ifstream file{path};
  file.imbue(std::locale::classic());
  return file;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

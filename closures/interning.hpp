// Making one permanent table or static for each description, however often it is asked for.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string>

#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// The bytes of all that distinguishes one permanent thing from another.
class Description {
 public:
  enum class Of : char { run_time_table, emitted_table, emitted_static };

  explicit Description(Of what) : bytes_(1, static_cast<char>(what)) {}

  /// Requires elements with no padding.
  template <class T>
  Description& add(std::span<const T> elements) {
    add(elements.size());
    bytes_.append(reinterpret_cast<const char*>(elements.data()), elements.size_bytes());
    return *this;
  }
  Description& add(std::uint64_t number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
    return *this;
  }

  /// What `make` gave the first time that there was an equal description.
  [[nodiscard]] Word intern(absl::FunctionRef<Word()> make) const;

 private:
  std::string bytes_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT

// The value of one option, as a person types it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::settings {

struct SizeRange {
  std::uint64_t least;
  std::uint64_t most;
};

/// Each reading throws OptionError if the value is not of its kind, and gives 0 or "" for "off".
struct Setting {
  const char* name;
  /// Nothing if there was no "=".
  std::optional<std::string> value;

  [[nodiscard]] bool as_switch() const;
  /// Allocations from one event to the next: "on" is 1.
  [[nodiscard]] std::size_t as_period() const;
  [[nodiscard]] std::size_t as_count(const char* unit, std::size_t automatic) const;
  [[nodiscard]] std::size_t as_size(SizeRange range) const;
  /// "on" is the usual file.
  [[nodiscard]] std::string as_path(const char* usual) const;
};

/// Units are binary however they are spelled: M, MB and MiB are all 2^20.
std::optional<double> unit_value(const std::string& text);
/// As a person would type it.
std::string size_text(std::uint64_t bytes);
void check_size(const char* name, const std::string& typed, double bytes, SizeRange range);

/// Throws OptionError.
[[noreturn]] void refuse(const std::string& problem);
/// Quoted and escaped, for a message.
std::string shown(const std::string& text);

}  // namespace thunkery::inline THUNKERY_VARIANT::settings

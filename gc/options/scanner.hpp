// Cuts the text of options into names and values.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gc/options/setting.hpp"

namespace thunkery::inline THUNKERY_VARIANT::settings {

/// Commas or spaces part the settings, and there may be spaces around "=" and before a unit.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_{text} {
    if (rest_.starts_with(byte_order_mark)) take(byte_order_mark.size());
  }

  /// Nothing at the end.
  std::optional<std::string> name() {
    skip(separators);
    if (rest_.empty()) return {};
    return rest_.starts_with('=') ? "=" : take_until(",;\n \t\r=");
  }

  /// In "log= verify" it is empty: a word that stands apart and `is_an_option` is no value.
  std::optional<std::string> value(auto is_an_option) {
    skip(spaces);
    if (!rest_.starts_with('=')) return {};
    rest_.remove_prefix(1);
    if (rest_.find_first_of(spaces) == 0 && is_an_option(Scanner{rest_}.name().value_or("")))
      return "";
    skip(spaces);
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return in_quotes();
    const std::string word = take_until(separators);
    if (word.find_first_not_of("0123456789.") != std::string::npos) return word;
    Scanner ahead = *this;
    ahead.skip(spaces);
    const std::string unit = ahead.take_until(separators);
    if (!unit_value(unit)) return word;
    *this = ahead;
    return word + unit;
  }

 private:
  static constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  static constexpr std::string_view separators = ",;\n \t\r";
  static constexpr std::string_view spaces = separators.substr(3);

  void skip(std::string_view any_of) { take(rest_.find_first_not_of(any_of)); }
  std::string take_until(std::string_view any_of) { return take(rest_.find_first_of(any_of)); }
  std::string take(std::size_t count) {
    std::string taken{rest_.substr(0, count)};
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string in_quotes() {
    const std::string quote = take(1);
    std::string inside = take_until(quote);
    if (take(1).empty()) refuse("the quote before " + shown(inside) + " is not closed");
    return inside;
  }

  std::string_view rest_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::settings

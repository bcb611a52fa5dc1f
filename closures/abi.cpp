#include "closures/abi.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "thunkery/abi.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

/// Empty if it agrees.
std::string disagreement(const std::string& claim) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(claim, absl::MaxSplits('=', 1));
  const std::string name = absl::AsciiStrToLower(parts.first);
  std::uint64_t value = 0;
  if (!absl::SimpleAtoi(parts.second, &value))
    return absl::StrFormat("\"%s\" is not NAME=NUMBER", absl::CHexEscape(claim));
  const auto* field = std::find_if(abi_fields.begin(), abi_fields.end(),
                                   [&](const AbiField& each) { return each.name == name; });
  if (field == abi_fields.end())
    return absl::StrFormat("the library has no %s", absl::CHexEscape(name));
  if (field->value == value) return {};
  return absl::StrFormat("%s is %d in the code, and %d in the library", name, value, field->value);
}

}  // namespace

void check_abi(std::string_view fingerprint) {
  const std::vector<std::string> claims =
      absl::StrSplit(std::string{fingerprint}, absl::ByAnyChar(" ,\t\r\n"), absl::SkipEmpty());
  if (claims.empty()) throw std::invalid_argument{"thunkery: the fingerprint is empty"};
  std::vector<std::string> faults(claims.size());
  std::transform(claims.begin(), claims.end(), faults.begin(), disagreement);
  std::erase(faults, "");
  if (faults.empty()) return;
  throw std::invalid_argument{absl::StrFormat(
      "thunkery: this code was generated for another target, variant or version: %s",
      absl::StrJoin(faults, "; "))};
}

}  // namespace thunkery::inline THUNKERY_VARIANT

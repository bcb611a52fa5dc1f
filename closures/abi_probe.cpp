// Is compiled and never linked. cmake/abi.cmake reads the text below out of the object file, so
// that no code of the target has to run.

#include "closures/abi.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

extern constexpr auto abi_text = [] {
  std::array<char, 4096> text{};
  std::size_t size = 0;
  const auto append = [&](std::string_view part) {
    for (const char c : part) text.at(size++) = c;
  };
  append("\nTHUNKERY_ABI");
  for (const AbiField& field : abi_fields) {
    append(" ");
    append(field.name);
    append("=");
    std::uint64_t unit = 1;
    while (field.value / unit >= 10) unit *= 10;
    for (; unit != 0; unit /= 10)
      text.at(size++) = static_cast<char>('0' + field.value / unit % 10);
  }
  return text;
}();

}  // namespace thunkery::inline THUNKERY_VARIANT

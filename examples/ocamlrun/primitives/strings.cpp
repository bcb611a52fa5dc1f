// Strings and bytes, which are the same here. The shortest primitives are operations of the machine
// instead: see translate.cpp.
#include <algorithm>
#include <cstring>
#include <functional>

#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

constexpr std::size_t max_string_length = max_block_size * word_size - 1;

Value create_bytes(Mutator& mutator, std::size_t length) {
  if (length > max_string_length) throw_invalid_argument("Bytes.create");
  return make_blank_string(mutator, length);
}

void blit_bytes(std::string_view from, std::size_t from_start, std::span<char> to,
                std::size_t to_start, std::size_t count) {
  std::memmove(to.data() + to_start, from.data() + from_start, count);
}

void fill_bytes(std::span<char> bytes, std::size_t start, std::size_t count, char character) {
  std::fill_n(bytes.data() + start, count, character);
}

Int compare_strings(std::string_view a, std::string_view b) {
  return std::clamp(a.compare(b), -1, 1);
}

template <class Test>
bool relate_strings(std::string_view a, std::string_view b) {
  return Test{}(a, b);
}

/// A number of several bytes, in the machine's order.
template <class T>
T get_number(std::string_view bytes, std::size_t index) {
  check_bounds(index, bytes.size(), sizeof(T));
  T number;
  std::memcpy(&number, &bytes[index], sizeof number);
  return number;
}

template <class T>
void set_number(std::span<char> bytes, std::size_t index, T number) {
  check_bounds(index, bytes.size(), sizeof(T));
  std::memcpy(&bytes[index], &number, sizeof number);
}

}  // namespace

void add_string_primitives(Primitives& primitives) {
  for (const std::string type : {"string", "bytes"}) {
    primitives.add<create_bytes>("caml_create_" + type);
    primitives.add<blit_bytes>("caml_blit_" + type);
    primitives.add<fill_bytes>("caml_fill_" + type);
    const std::string prefix = "caml_" + type + "_";
    primitives.add<compare_strings>(prefix + "compare");
    primitives.add<relate_strings<std::equal_to<>>>(prefix + "equal");
    primitives.add<relate_strings<std::not_equal_to<>>>(prefix + "notequal");
    primitives.add<relate_strings<std::less<>>>(prefix + "lessthan");
    primitives.add<relate_strings<std::less_equal<>>>(prefix + "lessequal");
    primitives.add<relate_strings<std::greater<>>>(prefix + "greaterthan");
    primitives.add<relate_strings<std::greater_equal<>>>(prefix + "greaterequal");
    primitives.add<get_number<std::uint16_t>>(prefix + "get16");
    primitives.add<get_number<Int32>>(prefix + "get32");
    primitives.add<get_number<Int64>>(prefix + "get64");
  }
  primitives.add<set_number<char>>("caml_string_set");
  primitives.add<set_number<std::uint16_t>>("caml_bytes_set16");
  primitives.add<set_number<Int32>>("caml_bytes_set32");
  primitives.add<set_number<Int64>>("caml_bytes_set64");
  for (const char* name : {"caml_bytes_of_string", "caml_string_of_bytes"}) {
    primitives.add(name, [](Value same) { return same; });
  }
}

}  // namespace ocamlrun

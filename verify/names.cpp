#include "verify/names.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include "closures/process/symbols.hpp"
#include "gc/memory/chunk_map.hpp"
#include "thunkery/entry.hpp"
#include "thunkery/verify.hpp"
#include "verify/readable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

using gc::BlockUse;

std::string whereabouts(const gc::Block& block) {
  switch (block.use) {
    case BlockUse::small:
    case BlockUse::large:
    case BlockUse::large_tail:
      return has(block.state(), gc::BlockState::young) ? "the young generation"
                                                       : "the old generation";
    case BlockUse::pinned:
      return "a block of pinned closures";
    case BlockUse::stack:
      return "a stack";
    case BlockUse::handles:
      return "the table of handles";
    case BlockUse::records:
      return "the records of identities or resources";
    case BlockUse::held_back:
      return absl::StrFormat("a block that collection %d vacated", block.vacated_in);
    case BlockUse::free:
      break;
  }
  return "a free block";
}

std::string whereabouts(Address address) {
  if (gc::find_block(address) != nullptr) return whereabouts(gc::first_block_of(address));
  const Symbol symbol = symbol_at(address);
  if (symbol.object.empty()) return "no heap and no loaded file";
  return printable(symbol.name.empty() ? symbol.object : symbol.name + " of " + symbol.object);
}

}  // namespace

std::string printable(std::string_view name) {
  return absl::Utf8SafeCHexEscape({name.data(), name.size()});
}

std::string without_variant(std::string_view symbol) {
  return absl::StrReplaceAll({symbol.data(), symbol.size()}, {{variant_namespace, ""}});
}

std::string describe(const Closure& closure) {
  return absl::StrFormat("%s%s at %p", closure.info()->kind == Kind::frame ? "frame " : "",
                         printable(closure.info()->name()), &closure);
}

std::string decode(Word word) {
  const Value value = Value::from_bits(word);
  if (word == 0) return "null";
  if (word == unwritten) return "the pattern of memory that was never written";
  if (value.is_immediate()) return absl::StrFormat("the immediate %d", value.as_integer());
  if (looks_like_info_ptr(word)) return "the info pointer of " + printable(Info { word } -> name());
  const Closure* closure = readable_closure(value.address());
  return absl::StrFormat(
      "a pointer with tag %d to %s, in %s", static_cast<int>(value.tag()),
      closure != nullptr ? describe(*closure) : absl::StrFormat("%#x", value.address()),
      whereabouts(value.address()));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

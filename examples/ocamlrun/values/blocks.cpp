#include "values/blocks.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace ocamlrun {
namespace {

constexpr std::size_t tag_count = 256;

/// What the verifier and the debugger call such a block.
std::string name_of(BlockTag tag) {
  switch (tag) {
    case BlockTag::lazy:
      return "Lazy";
    case BlockTag::function:
      return "Function";
    case BlockTag::object:
      return "Object";
    case BlockTag::forward:
      return "Forward";
    case BlockTag::abstract:
      return "Abstract";
    default:
      return absl::StrCat("Block", static_cast<int>(tag));
  }
}

/// For each tag, the headers by size, with 0 for a table that has not been needed. All the long
/// blocks share the last. Tables serve every heap, so this belongs to the process.
constinit std::array<std::vector<Word>, tag_count> headers;

[[gnu::noinline]] Info add_block_table(BlockTag tag, std::size_t size) {
  const Info info = size <= max_short_size
                        ? make_table(name_of(tag), tag, thunkery::PointersFirst{.values = size})
                        : make_table(name_of(tag), tag, thunkery::ValuesWithLength{});
  std::vector<Word>& by_size = headers[static_cast<std::size_t>(tag)];
  by_size.resize(std::max(by_size.size(), size + 1));
  by_size[size] = info.header();
  return info;
}

}  // namespace

Info make_table(std::string_view name, BlockTag tag, decltype(thunkery::TableSpec::layout) layout) {
  return thunkery::make_table({.name = name,
                               .layout = std::move(layout),
                               .index = static_cast<std::size_t>(tag),
                               .changeable = true});
}

Info block_table(BlockTag tag, std::size_t size) {
  size = std::min(size, max_short_size + 1);
  const std::vector<Word>& by_size = headers[static_cast<std::size_t>(tag)];
  if (size < by_size.size() && by_size[size] != 0) return Info{by_size[size]};
  return add_block_table(tag, size);
}

Value atom(BlockTag tag) {
  static constinit std::array<Value, tag_count> atoms;
  Value& known = atoms[static_cast<std::size_t>(tag)];
  if (known.is_immediate()) {
    Word model = 0;
    known = thunkery::make_static_copy(
        *thunkery::Closure::create(thunkery::address_of(&model), block_table(tag, 0)));
  }
  return known;
}

Value make_filled_block(Mutator& mutator, BlockTag tag, std::size_t size, Value element) {
  if (size == 0) return atom(tag);
  const thunkery::Blank blank = make_blank(keeping(mutator, element), block_table(tag, size), size);
  std::fill_n(blank.fields, size, element);
  return value_of(blank);
}

void copy_fields(Mutator& mutator, Value from, std::size_t from_start, Value to,
                 std::size_t to_start, std::size_t count) {
  const Value* source = fields_of(from).data() + from_start;
  const Value* target = fields_of(to).data() + to_start;
  const bool backwards = to_start > from_start;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t at = backwards ? count - 1 - i : i;
    store_slot(mutator, to, target[at], source[at]);
  }
}

Value duplicate(Mutator& mutator, Value block) {
  const Info info = closure_of(block).info();
  const std::size_t size = info->has_length() ? closure_of(block).length() : info->payload_words;
  if (info->payload_words == 0) return block;
  const thunkery::Blank blank = make_blank(keeping(mutator, block), info, size);
  std::copy_n(closure_of(block).fields(), closure_of(block).field_count(), blank.fields);
  return value_of(blank);
}

}  // namespace ocamlrun

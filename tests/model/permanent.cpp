#include "tests/model/permanent.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>

#include "tests/model/c_code.h"
#include "tests/model/choices.hpp"
#include "tests/model/from_c.hpp"

namespace thunkery::test {
namespace {

/// As a compiler would emit it: a value and a raw word.
struct EmittedTable {
  InfoDetails details{.name = "Emitted", .pointer_count = 1};
  InfoTable table{.details_offset = -static_cast<std::int32_t>(sizeof(InfoDetails)),
                  .pointer_mask = 1,
                  .payload_words = 2,
                  .tag = constructor_tag(0)};
};
static_assert(offsetof(EmittedTable, table) == sizeof(InfoDetails));

void add_emitted_shapes(std::vector<RandomShape>& shapes) {
  static const std::array<EmittedTable, 2> emitted;
  shapes.push_back({register_table(&emitted[0].table + 1), {true, false}});
  shapes.push_back({unless_failed(thk_register_table(&emitted[1].table + 1)), {true, false}});
}

struct Statics {
  static constexpr std::string_view text = "static bytes";

  Statics() {
    const auto emit = [&](std::size_t link) -> const Closure& {
      emitted[link] = {info_of<Two>().header(), Value::integer(1).bits(), chain[link - 1].bits()};
      return *pointer_to<Closure>(address_of(emitted[link].data()));
    };
    chain[0] = make_static<Two>(Value::integer(1), Value{});
    chain[1] = make_static_copy(emit(1));
    chain[2] = register_static(emit(2));
    chain[3] = unless_failed(thk_register_static(&emit(3)));
    record = unless_failed(model_static_record(chain[3], 8, bytes));
  }

  std::array<std::array<Word, 3>, 4> emitted{};
  /// Each is a Two of 1 and the one before, and the first of 1 and 0.
  std::array<Value, 4> chain;
  Value bytes = make_static_bytes(text);
  Value c_bytes = unless_failed(thk_make_static_bytes(text.data(), text.size()));
  Value record;
};

}  // namespace

THUNKERY_DEFINE_SHARED_TABLE(Two)

Info make_either_table(const TableSpec& spec, bool in_c) {
  if (!in_c) return make_table(spec);
  const std::string name{spec.name};
  thk_table_spec c_spec{};
  c_spec.name = name.c_str();
  c_spec.constructor_index = spec.index;
  c_spec.changeable = spec.changeable;
  std::unique_ptr<bool[]> holds_value;  // NOLINT(modernize-avoid-c-arrays)
  if (const auto* counts = std::get_if<PointersFirst>(&spec.layout)) {
    c_spec.layout = THK_LAYOUT_POINTERS_FIRST;
    c_spec.payload_words = counts->values + counts->raw_words;
    c_spec.values = counts->values;
  } else if (const auto* bitmap = std::get_if<Bitmap>(&spec.layout)) {
    c_spec.layout = THK_LAYOUT_BITMAP;
    c_spec.payload_words = bitmap->holds_value.size();
    holds_value =
        std::make_unique<bool[]>(c_spec.payload_words);  // NOLINT(modernize-avoid-c-arrays)
    std::copy(bitmap->holds_value.begin(), bitmap->holds_value.end(), holds_value.get());
    c_spec.holds_value = holds_value.get();
  } else {
    c_spec.layout = std::holds_alternative<ValuesWithLength>(spec.layout) ? THK_LAYOUT_VALUES
                                                                          : THK_LAYOUT_BYTES;
  }
  return unless_failed(thk_make_table(&c_spec));
}

const std::vector<RandomShape>& random_shapes() {
  static const std::vector<RandomShape> shapes = [] {
    std::vector<RandomShape> made;
    Choices choices{0};
    for (std::size_t size = 0; size < 20'000; size += size < 70 ? 1 : size / 4) {
      if (size == 2) add_emitted_shapes(made);
      const std::size_t values = choices.below(size + 1);
      std::vector<bool> holds_value(size);
      for (std::size_t i = 0; i < size; ++i) holds_value[i] = i < values;
      TableSpec spec{.name = "Random",
                     .layout = PointersFirst{values, size - values},
                     .index = made.size() % 16};
      made.push_back({make_either_table(spec, choices.one_in(2)), holds_value});
      for (std::size_t i = 0; i < size; ++i) holds_value[i] = choices.one_in(2);
      spec.layout = Bitmap{holds_value};
      spec.index = made.size() % 16;
      made.push_back({make_either_table(spec, choices.one_in(2)), holds_value});
    }
    return made;
  }();
  return shapes;
}

Info sequence_table(Layout layout, bool in_c) {
  static const std::array tables{make_either_table({"Values", ValuesWithLength{}}, false),
                                 make_either_table({"Values", ValuesWithLength{}}, true),
                                 make_either_table({"Octets", BytesWithLength{}}, false),
                                 make_either_table({"Octets", BytesWithLength{}}, true)};
  return tables[(layout == Layout::bytes ? 2U : 0U) + (in_c ? 1U : 0U)];
}

std::vector<Both> add_statics(Graph& graph) {
  static const Statics made;
  std::vector<Both> all;
  const auto add = [&](Value real, Node node) {
    node.is_static = true;
    all.push_back({real, &graph.add(std::move(node))});
    all.back().hold();
    return all.back().model;
  };
  Field tail = Int{0};
  for (const Value link : made.chain) tail = add(link, node_of(info_of<Two>(), {Int{1}, tail}));
  const Field bytes = add(made.bytes, bytes_of(Statics::text));
  add(made.c_bytes, bytes_of(Statics::text));
  add(made.record, node_of(model_record_info(), {tail, RawWord{8}, bytes}));
  return all;
}

}  // namespace thunkery::test

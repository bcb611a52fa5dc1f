// The random mutator's constructors and arrays.
#include <algorithm>

#include "tests/model/api.hpp"
#include "tests/model/c_code.h"
#include "tests/model/permanent.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {

Both RandomMutator::born(Value real, Node node, Placement placement) {
  node.is_held_by_its_size = placement != Placement::pinned && node.is_large();
  node.holds = placement == Placement::pinned || node.is_large() ? 1 : 0;
  node.address = real.address();
  return {real, &graph_.add(std::move(node))};
}

Both RandomMutator::born_fixed(Value real, std::vector<Field> words) {
  Node node = node_of(real.closure()->info(), std::move(words));
  node.is_fixed = true;
  return born(real, node);
}

Both RandomMutator::allocate_typed() {
  Both a = any_value();
  const Both b = any_value();
  switch (below(4)) {
    case 0:
      return born(make<Two>(mutator_, a.real, b.real), node_of(info_of<Two>(), {a.model, b.model}));
    case 1:
      return born(make_pinned<Cell>(mutator_, a.real), node_of(info_of<Cell>(), {a.model}),
                  Placement::pinned);
    case 2: {
      const std::array weight{static_cast<double>(below(1000)) / 8};
      Node node = node_of(info_of<Weighted>());
      append_raw(node.words, std::as_bytes(std::span{weight}));
      node.words.push_back(a.model);
      node.aligned_word = 0;
      return born(make<Weighted>(mutator_, weight[0], a.real), node);
    }
    default: {
      auto room = reserve<Cell, Double, Two>(keeping(mutator_, a.real));
      const Both cell = born(room.make<Cell>(a.real), node_of(info_of<Cell>(), {a.model}));
      return born(room.make<Two>(cell.real, a.real),
                  node_of(info_of<Two>(), {cell.model, a.model}));
    }
  }
}

Both RandomMutator::allocate_record() {
  const Both first = any_value();
  const RawWord raw = any_raw_word();
  const Both second = any_value();
  const Placement placement = any_placement();
  auto* allocate = one_in(2) ? model_make_record : model_put_record;
  if (placement == Placement::pinned) allocate = model_pin_record;
  return born(unless_failed(allocate(c_mutator_, first.real, raw.bits, second.real)),
              node_of(model_record_info(), {first.model, raw, second.model}), placement);
}

Both RandomMutator::allocate_from_a_table() {
  std::size_t most = one_in(2) ? 80 : 7;
  if (one_in(30)) most = scale_;
  const std::vector<RandomShape>& shapes = random_shapes();
  const auto end = std::partition_point(shapes.begin(), shapes.end(), [&](const RandomShape& each) {
    return each.holds_value.size() <= most;
  });
  const RandomShape& shape = shapes[below(static_cast<std::size_t>(end - shapes.begin()))];
  Node node = node_of(shape.info);
  std::vector<Value> values;
  std::vector<RawWord> raw;
  for (const bool holds_value : shape.holds_value) {
    const Both field = holds_value ? any_value() : Both{{}, any_raw_word()};
    holds_value ? values.push_back(field.real) : raw.push_back(std::get<RawWord>(field.model));
    node.words.push_back(field.model);
  }
  const Placement placement = any_placement();
  return born(api().make_closure(shape.info, values, std::as_bytes(std::span{raw}), placement),
              node, placement);
}

Both RandomMutator::allocate_array() {
  const Both element = any_value();
  const std::size_t length = any_length();
  const Placement placement = any_placement();
  if (!one_in(8)) {
    return born(api().make_array(length, element.real, placement), array_of(length, element.model),
                placement);
  }
  const Info info = sequence_table(Layout::values, in_c());
  std::vector<Value> values(length, element.real);
  return born(api().make_closure(info, values, {}, placement),
              node_of(info, array_of(length, element.model).words), placement);
}

Both RandomMutator::allocate_bytes() {
  std::string text(any_length() * 3, 0);
  const Placement placement = any_placement();
  if (one_in(8)) return born(api().make_zeros(text.size(), placement), bytes_of(text), placement);
  for (char& byte : text) byte = static_cast<char>(choices_.bits());
  if (!one_in(8)) return born(api().make_bytes(text, placement), bytes_of(text), placement);
  const Info info = sequence_table(Layout::bytes, in_c());
  return born(api().make_closure(info, {}, std::as_bytes(std::span{text}), placement),
              bytes_of(text, info), placement);
}

/// A long run of survivors, dense or thin, which fills blocks and outlasts collections.
Both RandomMutator::allocate_chain() {
  const std::size_t gap = one_in(2) ? 0 : below(4);
  const bool leftwards = one_in(2);
  Both chain = any_value();
  for (std::size_t links = below(scale_); links > 0; --links) {
    range(mutator_, 1, static_cast<Int>(gap), chain.real);
    Both other = one_in(50) ? any_value() : Both{};
    if (leftwards) std::swap(chain, other);
    chain = born(make<Two>(mutator_, other.real, chain.real),
                 node_of(info_of<Two>(), {other.model, chain.model}));
  }
  return chain;
}

}  // namespace thunkery::test

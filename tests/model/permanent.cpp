#include "tests/model/permanent.hpp"

#include "tests/model/choices.hpp"

namespace thunkery::test {

const std::vector<RandomShape>& random_shapes() {
  static const std::vector<RandomShape> shapes = [] {
    std::vector<RandomShape> made;
    Choices choices{0};
    for (std::size_t size = 0; size < 20'000; size += size < 70 ? 1 : size / 4) {
      const std::size_t values = choices.below(size + 1);
      std::vector<bool> holds_value(size);
      for (std::size_t i = 0; i < size; ++i) holds_value[i] = i < values;
      TableSpec spec{.name = "Random",
                     .layout = PointersFirst{values, size - values},
                     .index = made.size() % 16};
      made.push_back({make_table(spec), holds_value});
      for (std::size_t i = 0; i < size; ++i) holds_value[i] = choices.one_in(2);
      spec.layout = Bitmap{holds_value};
      spec.index = made.size() % 16;
      made.push_back({make_table(spec), holds_value});
    }
    return made;
  }();
  return shapes;
}

const std::array<Value, 3>& static_chain() {
  static const std::array<Value, 3> chain = [] {
    std::array<Value, 3> made;
    Value tail;
    for (Value& link : made) link = tail = make_static<Two>(Value::integer(1), tail);
    return made;
  }();
  return chain;
}

}  // namespace thunkery::test

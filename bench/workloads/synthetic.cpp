#include "workloads/synthetic.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "workloads/common.hpp"

namespace workloads {
namespace {

using thunkery::Array;

// An object is an array: a link, then its serial number in every other element.
constexpr std::size_t link = 0;
constexpr std::size_t overhead_words = 2;

Value serial_number(std::uint64_t count) {
  return Value::integer(static_cast<Int>(wrap(static_cast<std::int64_t>(count))));
}

Value serial_of(Ref<Array> object) { return object->elements().back(); }

/// Spreads events evenly at a fractional rate. It counts in integers, so that all targets agree.
class Rate {
 public:
  explicit Rate(double per_step) : gain_{std::llround(per_step * whole)} {}

  void step() { credit_ += gain_; }
  bool take() {
    if (credit_ < whole) return false;
    credit_ -= whole;
    return true;
  }

 private:
  static constexpr std::int64_t whole = 1'000'000'000;
  std::int64_t gain_;
  std::int64_t credit_ = 0;
};

/// Checks a member that is leaving the ring, and gives the serial number that it links to.
Int retire(Mutator& mutator, Ref<Array> object, std::uint64_t serial) {
  if (serial_of(object) != serial_number(serial)) {
    throw std::runtime_error{"an object of the synthetic workload has changed"};
  }
  const Value linked = object->at(link);
  if (linked.is_immediate()) return 0;
  // Or chains of links would keep retired members alive without bound.
  store(mutator, object, link, Value{});
  return serial_of(linked.as<Array>()).as_integer();
}

}  // namespace

Checksum Synthetic::operator()(Mutator& mutator, Size n) const {
  const std::size_t length = object_bytes / thunkery::word_size - overhead_words;
  // A slot counts as 8 bytes in every variant, so that the checksum is the same in all.
  const std::size_t count = std::max<std::size_t>(live_bytes / (object_bytes + 8), 1);
  const Root ring{mutator, make_array(mutator, count)};
  const auto member = [&](std::size_t slot) { return ring->at(slot).as<Array>(); };

  std::uint64_t survivors = 0;
  for (std::size_t slot = 0; slot < count; ++slot) {
    const Value object = make_array(mutator, length, serial_number(survivors++));
    store(mutator, ring, slot, object);
  }

  Rate surviving{survival};
  Rate mutating{mutation};
  std::size_t newest = count - 1;
  Checksum total = 0;
  Int seed = 1;
  for (Size i = 0; i < n; ++i) {
    const Value object = make_array(mutator, length, serial_number(survivors));
    for (surviving.step(); surviving.take(); ++survivors) {
      newest = newest + 1 == count ? 0 : newest + 1;
      total = mix(total, retire(mutator, member(newest), survivors - count));
      store(mutator, ring, newest, object);
    }
    for (mutating.step(); mutating.take();) {
      seed = next_random(seed);
      store(mutator, member(static_cast<std::size_t>(seed) % count), link, member(newest));
    }
  }
  for (std::uint64_t serial = survivors - count; serial < survivors; ++serial) {
    total = mix(total, retire(mutator, member(static_cast<std::size_t>(serial % count)), serial));
  }
  return mix(total, static_cast<std::int64_t>(survivors));
}

Checksum synthetic(Mutator& mutator, Size n) { return Synthetic{}(mutator, n); }

}  // namespace workloads

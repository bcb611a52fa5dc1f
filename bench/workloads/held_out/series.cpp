// Strings and floats: closures of many sizes, most of whose bytes are not pointers.
#include <algorithm>
#include <numeric>

#include "workloads/common.hpp"

namespace workloads {
namespace {

using thunkery::Bytes;
using thunkery::Double;
using thunkery::RawArray;
using Readings = Ref<RawArray<double>>;

struct Totals : Constructor<0, 1> {
  Ref<Double> head;
  Ref<Totals> tail;
};

struct Entry : Constructor<0, 1> {
  Ref<Bytes> key;
  Readings latest;
  Ref<Totals> totals;
  Ref<Entry> rest;
};

template <class Element>
Ref<RawArray<Element>> append(Mutator& mutator, Ref<RawArray<Element>> a,
                              Ref<RawArray<Element>> b) {
  const auto both =
      thunkery::make_raw_array<Element>(keeping(mutator, a, b), a->size() + b->size());
  Element* const middle = std::copy_n(a->elements().data(), a->size(), both->elements().data());
  std::copy_n(b->elements().data(), b->size(), middle);
  return both;
}

using Syllables = std::array<Ref<Bytes>, 16>;

Syllables make_syllables() {
  constexpr std::array texts{"a",    "be", "cor",     "dune", "el",  "fjord", "gi", "hal",
                             "isle", "jo", "kestrel", "lu",   "mar", "north", "o",  "pra"};
  Syllables syllables;
  std::transform(texts.begin(), texts.end(), syllables.begin(), thunkery::make_static_bytes);
  return syllables;
}

Ref<Bytes> name(Mutator& mutator, const Syllables& syllables, std::size_t k) {
  if (k < 16) return syllables[k];
  return append(mutator, name(mutator, syllables, k / 16), syllables[k % 16]);
}

std::int64_t hash(Ref<Bytes> text) {
  std::int64_t h = 0;
  for (const char letter : view(text)) h = wrap(h * 31 + letter);
  return h;
}

double total_of(Readings readings) {
  return std::accumulate(readings->elements().begin(), readings->elements().end(), 0.0);
}

Ref<Entry> file(Mutator& mutator, Ref<Bytes> key, Readings reading, Ref<Entry> bucket) {
  if (!bucket) return make<Entry>(mutator, key, reading, Ref<Totals>{}, Ref<Entry>{});
  const Root old{mutator, bucket};
  if (view(old->key) != view(key)) {
    const Ref<Entry> rest = file(mutator, key, reading, old->rest);
    return make<Entry>(mutator, old->key, old->latest, old->totals, rest);
  }
  if (old->latest->size() < 48) {
    const Readings latest = append(mutator, old->latest, reading);
    return make<Entry>(mutator, old->key, latest, old->totals, old->rest);
  }
  auto room = thunkery::reserve<Double, Totals, Entry>(keeping(mutator, reading));
  const auto totals = room.make<Totals>(room.make<Double>(total_of(old->latest)), old->totals);
  return room.make<Entry>(old->key, reading, totals, old->rest);
}

Checksum digest(Checksum total, Ref<Entry> bucket) {
  for (; bucket; bucket = bucket->rest) {
    double all = total_of(bucket->latest);
    for (Ref<Totals> rest = bucket->totals; rest; rest = rest->tail) all += rest->head->value;
    total = mix(mix(total, hash(bucket->key)), static_cast<std::int64_t>(all * 8));
  }
  return total;
}

}  // namespace

Checksum series(Mutator& mutator, Size n) {
  static const Syllables syllables = make_syllables();
  const Int count = n / 16 + 1;
  const Root buckets{mutator, make_array(mutator, static_cast<std::size_t>(count))};
  Int seed = 1;
  for (Size i = 0; i < n; ++i) {
    const Int below = 1 + next_random(seed) % count;
    seed = next_random(next_random(seed));
    Ref<Bytes> key = name(mutator, syllables, static_cast<std::size_t>(seed % below));
    const auto slot = static_cast<std::size_t>(hash(key) % count);
    const Readings reading = thunkery::make_raw_array<double>(keeping(mutator, key), 1);
    reading->at(0) = static_cast<double>(seed % 1024) / 8;
    const Value bucket = file(mutator, key, reading, buckets->at(slot).as<Entry>());
    store(mutator, buckets, slot, bucket);
  }
  Checksum total = 0;
  for (const Value bucket : buckets->elements()) total = digest(total, bucket.as<Entry>());
  return total;
}

}  // namespace workloads

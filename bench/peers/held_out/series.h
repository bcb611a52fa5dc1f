// `series` in C++, for a conservative collector. held_out.ml defines it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>
#include <numeric>
#include <span>
#include <string_view>

#include "workloads.h"

namespace peers::readings {

// The elements follow the size, in an object that the collector does not scan.
template <class Element>
struct Array {
  std::size_t size;

  std::span<Element> elements() { return {reinterpret_cast<Element*>(this + 1), size}; }
};
using Text = Array<char>;
using Readings = Array<double>;
using Totals = List<double*>;

struct Entry {
  Text* key;
  Readings* latest;
  Totals* totals;
  Entry* rest;
};

template <class Memory, class Element>
Array<Element>* append(std::span<const Element> a, std::span<const Element> b) {
  const std::size_t size = a.size() + b.size();
  void* memory = Memory::allocate_pointer_free(sizeof(Array<Element>) + size * sizeof(Element));
  auto* both = new (memory) Array<Element>{size};
  std::copy(b.begin(), b.end(), std::copy(a.begin(), a.end(), both->elements().begin()));
  return both;
}

using Syllables = std::array<Text*, 16>;

template <class Memory>
Syllables make_syllables() {
  constexpr std::array<std::string_view, 16> texts{
      "a",    "be", "cor",     "dune", "el",  "fjord", "gi", "hal",
      "isle", "jo", "kestrel", "lu",   "mar", "north", "o",  "pra"};
  Syllables syllables{};
  std::transform(texts.begin(), texts.end(), syllables.begin(),
                 [](std::string_view text) { return append<Memory, char>(text, {}); });
  return syllables;
}

template <class Memory>
Text* name(const Syllables& syllables, std::size_t k) {
  if (k < 16) return syllables[k];
  return append<Memory, char>(name<Memory>(syllables, k / 16)->elements(),
                              syllables[k % 16]->elements());
}

inline std::string_view view(Text* text) { return {text->elements().data(), text->size}; }

inline Int hash(Text* text) {
  return std::accumulate(text->elements().begin(), text->elements().end(), Int{0},
                         [](Int h, char letter) { return wrap(h * 31 + letter); });
}

inline double total(Readings* latest) {
  return std::accumulate(latest->elements().begin(), latest->elements().end(), 0.0);
}

template <class Memory>
Entry* file(Text* key, Readings* reading, const Entry* bucket) {
  if (bucket == nullptr) return create<Memory, Entry>(key, reading, nullptr, nullptr);
  auto [known, latest, totals, rest] = *bucket;
  if (view(known) != view(key)) {
    rest = file<Memory>(key, reading, rest);
  } else if (latest->size < 48) {
    latest = append<Memory, double>(latest->elements(), reading->elements());
  } else {
    totals = create<Memory, Totals>(create<Memory, double>(total(latest)), totals);
    latest = reading;
  }
  return create<Memory, Entry>(known, latest, totals, rest);
}

inline Int digest(Int acc, const Entry* bucket) {
  for (; bucket != nullptr; bucket = bucket->rest) {
    double all = total(bucket->latest);
    for (Totals* totals = bucket->totals; totals != nullptr;) all += *pop<Keep>(totals);
    acc = mix(mix(acc, hash(bucket->key)), static_cast<Int>(all * 8));
  }
  return acc;
}

template <class Memory>
Int series(Int n) {
  const Syllables syllables = make_syllables<Memory>();
  const Int count = n / 16 + 1;
  Entry** buckets = create_array<Memory, Entry>(count);
  for (Int i = 0, seed = 1; i < n; ++i) {
    const Int below = 1 + next_random(seed) % count;
    seed = next_random(next_random(seed));
    Text* key = name<Memory>(syllables, static_cast<std::size_t>(seed % below));
    Entry*& bucket = buckets[hash(key) % count];
    const std::array value{static_cast<double>(seed % 1024) / 8};
    bucket = file<Memory>(key, append<Memory, double>(value, {}), bucket);
  }
  return std::accumulate(buckets, buckets + count, Int{0}, digest);
}

}  // namespace peers::readings

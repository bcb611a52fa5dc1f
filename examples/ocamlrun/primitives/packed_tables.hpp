// The tables that ocamllex and ocamlyacc write, and the records that their engines work on.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "values/raw.hpp"

namespace ocamlrun {

/// A string that holds little-endian integers of 16 bits. It lasts until the next safe point.
class PackedTable {
 public:
  explicit PackedTable(Value string) : bytes_{text_of(string)} {}

  [[nodiscard]] bool has(Int index) const {
    return static_cast<std::size_t>(index) < bytes_.size() / sizeof(std::int16_t);
  }
  Int operator[](Int index) const {
    std::int16_t entry = 0;
    std::memcpy(&entry, bytes_.data() + index * Int{sizeof entry}, sizeof entry);
    return entry;
  }

 private:
  std::string_view bytes_;
};

/// The rows of a sparse matrix, overlaid in `entries`. Each starts at some base, and `owners` tells
/// whose an entry is.
struct OverlaidRows {
  PackedTable entries;
  PackedTable owners;

  [[nodiscard]] std::optional<Int> find(Int place, Int owner) const {
    if (!owners.has(place) || owners[place] != owner) return std::nullopt;
    return entries[place];
  }
};

/// A record, with an enumeration of its fields. It lasts until the next safe point.
template <class Field>
class RecordView {
 public:
  RecordView(Mutator& mutator, Value record) : mutator_{mutator}, record_{record} {}

  Value operator[](Field field) const { return slot(field); }
  [[nodiscard]] Int number(Field field) const { return slot(field).as_integer(); }
  [[nodiscard]] PackedTable table(Field field) const { return PackedTable{slot(field)}; }

  void set(Field field, Value value) const { store_slot(mutator_, record_, slot(field), value); }
  void set(Field field, Int number) const { set(field, integer(number)); }

  // For a field that holds an array.
  [[nodiscard]] Value element(Field field, Int index) const {
    return fields_of(slot(field))[static_cast<std::size_t>(index)];
  }
  void set_element(Field field, Int index, Value value) const {
    set_field(mutator_, slot(field), static_cast<std::size_t>(index), value);
  }

 private:
  [[nodiscard]] const Value& slot(Field field) const {
    return field_at(record_, static_cast<std::size_t>(field));
  }

  Mutator& mutator_;
  Value record_;
};

}  // namespace ocamlrun

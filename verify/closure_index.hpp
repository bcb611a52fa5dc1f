// The verifier's first pass: where every closure starts.
#pragma once

#include <cstdint>
#include <utility>

#include "closures/process/side_memory.hpp"
#include "gc/heap_core.hpp"
#include "verify/findings.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

class ClosureIndex {
 public:
  /// Walks every block, and reports bad headers and sizes.
  ClosureIndex(const gc::HeapCore& heap, Findings& findings);

  /// Requires an address in one of this heap's blocks that holds closures.
  [[nodiscard]] bool is_start(const gc::Block& block, Address address) const {
    return starts_of(block).test(gc::word_in_block(address));
  }
  /// Null unless the value points to the start of a sound closure of this heap. Any word will do.
  [[nodiscard]] const Closure* closure_at(Value value) const;
  [[nodiscard]] gc::BlockBitmap starts_of(const gc::Block& block) const {
    return gc::BlockBitmap{&starts_[block.observer_index * gc::BlockBitmap::cell_count]};
  }
  /// Whether the address comes after a bad header, which was reported and hides what follows it.
  [[nodiscard]] bool is_unreadable(Address address) const;
  /// The closure of this block that the address lies in, if any.
  [[nodiscard]] const Closure* closure_around(const gc::Block& block, Address address) const;

  /// Calls `visit(const Closure&)` on each sound closure of the block.
  template <class Visit>
  void for_each_closure(const gc::Block& block, Visit&& visit) const {
    const gc::BlockBitmap starts = starts_of(block);
    for (std::size_t cell = 0; cell < gc::BlockBitmap::cell_count; ++cell) {
      gc::for_each_bit(
          starts.cell(cell), [&](std::size_t bit) __attribute__((always_inline)) {
            visit(*pointer_to<const Closure>(block.address_of_word(cell * 64 + bit)));
          });
    }
  }

 private:
  void walk(const gc::Block& block, gc::WordRun run, Findings& findings);

  const gc::HeapCore& heap_;
  mutable SideVector<std::uint64_t> starts_;
  SideVector<std::pair<Address, Address>> unreadable_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

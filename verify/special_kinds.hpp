// Checks the closures that have rules beyond those of their slots.
#pragma once

#include "closures/process/side_memory.hpp"
#include "verify/slot_checker.hpp"
#include "verify/stacks.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

class SpecialKindChecker {
 public:
  SpecialKindChecker(const gc::HeapCore& heap, SlotChecker& slots, Findings& findings);

  /// For a closure of any kind after `array`.
  void check_slots(const Closure& closure, Seen seen);
  /// The records that follow closures without being roots.
  void check_records();
  /// What can be read only once no slot is bad.
  void check_relations(StackChecker& stacks);

 private:
  void check_thunk(const Closure& thunk, Seen seen);
  void check_ephemeron(const Closure& closure, Seen seen);
  void check_indirection(const Closure& thunk);
  void check_partial_application(const Closure& closure);
  void check_resource(const Closure& closure);

  const gc::HeapCore& heap_;
  SlotChecker& slots_;
  Findings& findings_;
  SideSet<Address> remembered_ephemerons_;
  SideSet<const gc::ResourceRecord*> resources_;
  SideVector<const Closure*> blackholes_;
  SideVector<const Closure*> others_;
  /// Indirections that are known to lead somewhere.
  SideSet<const Closure*> ending_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

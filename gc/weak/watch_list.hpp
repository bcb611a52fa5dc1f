// Records outside the heap that each follow one closure without keeping it alive.
#pragma once

#include "closures/intrusive_list.hpp"
#include "gc/roots/tracing.hpp"
#include "gc/spaces/extent.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A `Record` has `Record* next` and `Value closure`. They are filed by the generation of the
/// closure, so a minor collection looks only at the young.
template <class Record>
class WatchList {
 public:
  void add(Record& record) { (detail::is_young(record.closure) ? young_ : old_).push(record); }

  /// After tracing, calls `update(Record&, std::optional<Value> survivor)` on each record that
  /// could have changed. It must store a survivor, and owns a record that has none.
  template <class Update>
  void sweep(Extent extent, Update update) {
    IntrusiveList<Record> young = std::exchange(young_, {});
    const auto sweep_one = [&](Record& record) {
      const std::optional<Value> survivor = survivor_of(record.closure);
      update(record, survivor);
      if (survivor) add(record);
    };
    if (traces_old(extent)) old_.drain(sweep_one);
    young.drain(sweep_one);
  }

  void promote_all() {
    young_.drain([&](Record& record) { old_.push(record); });
  }

  /// Calls `visit(Record&, bool is_filed_as_young)`.
  template <class Visit>
  void for_each(Visit visit) const {
    young_.for_each([&](Record& record) { visit(record, true); });
    old_.for_each([&](Record& record) { visit(record, false); });
  }

  /// Hands every record over to `take(Record&)`.
  template <class Take>
  void drain(Take take) {
    young_.drain(take);
    old_.drain(take);
  }

 private:
  IntrusiveList<Record> young_;
  IntrusiveList<Record> old_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

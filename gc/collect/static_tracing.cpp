#include "gc/collect/static_tracing.hpp"

#include <new>

#include "closures/caf.hpp"
#include "closures/registry.hpp"
#include "closures/static_references.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

void keep(CafTable::Entry& entry, Tracing& tracing) {
  if (!std::exchange(entry.is_reached, true)) tracing.add_root(entry.value);
}

}  // namespace

StaticTracing::StaticTracing(CafTable& cafs, Extent extent) : cafs_{cafs} {
  if (!traces_old(extent) || !cafs.any_entered()) return;
  recent_ = make_zeroed<Recent>();
  must_keep_all_ = !is_active();
  if (is_active()) static_references().visit_roots([&](const Value& root) { note_slot(root); });
}

template <class T>
void StaticTracing::add(SideVector<T*>& pending, T* item) noexcept {
  const std::scoped_lock lock{mutex_};
  try {
    if (marked_.insert(address_of(item)).second) pending.push_back(item);
  } catch (const std::bad_alloc&) {
    must_keep_all_ = true;
  }
}

template void StaticTracing::add(SideVector<Closure*>&, Closure*) noexcept;
template void StaticTracing::add(SideVector<Code*>&, Code*) noexcept;

void StaticTracing::note_slot(const Value& slot) {
  if (slot.is_pointer()) note_static(slot);
}

bool StaticTracing::trace_noted(Tracing& tracing) {
  const bool had_work = must_keep_all_ || !closures_.empty() || !code_.empty();
  if (std::exchange(must_keep_all_, false)) {
    for (CafTable::Entry& entry : cafs_.entries()) keep(entry, tracing);
  }
  while (!code_.empty()) {
    Code* code = code_.back();
    code_.pop_back();
    static_references().visit_tables_of(code, [&](const Srt& table) {
      for (const Value* slot : table.statics()) note_slot(*slot);
      for (Code* other : table.other_code()) note_code(other);
    });
  }
  while (!closures_.empty()) {
    const Closure* closure = closures_.back();
    closures_.pop_back();
    // An SRT can name a variable that holds anything. The verifier reports that.
    if (registered_statics().contains(address_of(closure))) trace(*closure, tracing);
  }
  return had_work;
}

void StaticTracing::trace(const Closure& closure, Tracing& tracing) {
  if (closure.info() == info_of<Caf>()) {
    // Once it has been entered, what its code used to need is no longer its concern.
    const std::size_t index = detail::payload_of<Caf>(address_of(&closure)).index;
    if (CafTable::Entry* entry = cafs_.find(index)) return keep(*entry, tracing);
  }
  if (has_code(closure.info()->kind)) note_table(closure.info());
  closure.for_each_slot([&](const Value& slot) { note_slot(slot); });
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// Following statics and SRTs, to find the CAFs that a major collection must keep.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "closures/process/side_memory.hpp"
#include "gc/collect/plan.hpp"
#include "gc/roots/caf_table.hpp"
#include "gc/roots/tracing.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Statics are shared and immutable, so their marks are kept here. If there is no memory for
/// those, every CAF is kept.
class StaticTracing {
 public:
  StaticTracing(CafTable& cafs, Extent extent);

  /// If not, there is nothing to find out, and the `note` functions must not be called.
  [[nodiscard]] bool is_active() const { return recent_ != nullptr; }

  void note_static(Value value) {
    if (!was_just_noted(value.address())) add(closures_, value.closure());
  }
  /// Requires a table that has entry code.
  void note_table(Info info) { note_code(info.entry()); }
  void note_code(Code* code) {
    if (!was_just_noted(address_of(code))) add(code_, code);
  }

  /// False if there was nothing to do.
  bool trace_noted(Tracing& tracing);

 private:
  using Recent = std::array<Address, 1024>;

  /// Spares most lookups, and passes over null.
  bool was_just_noted(Address address) {
    const std::atomic_ref recent{(*recent_)[address / 16 % recent_->size()]};
    if (address == 0 || recent.load(std::memory_order_relaxed) == address) return true;
    recent.store(address, std::memory_order_relaxed);
    return false;
  }
  template <class T>
  void add(SideVector<T*>& pending, T* item) noexcept;
  void note_slot(const Value& slot);
  void trace(const Closure& closure, Tracing& tracing);

  CafTable& cafs_;
  SidePtr<Recent> recent_;
  /// Workers note statics at the same time.
  std::mutex mutex_;
  SideSet<Address> marked_;
  SideVector<Closure*> closures_;
  SideVector<Code*> code_;
  bool must_keep_all_ = false;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// The roots that C++ exceptions carry.
#pragma once

#include <algorithm>
#include <memory>

#include "closures/process/side_memory.hpp"
#include "thunkery/roots.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// An exception can outlive its heap, or end on another thread, so it cannot hold a Handle.
class RaisedValues {
 public:
  RaisedValues() = default;
  ~RaisedValues() {
    for_each([](Value& value) { value = {}; });
  }
  RaisedValues(const RaisedValues&) = delete;
  RaisedValues& operator=(const RaisedValues&) = delete;

  /// A root for as long as it is shared.
  std::shared_ptr<Value> add(Value value) {
    if (slots_.size() == slots_.capacity()) {
      std::erase_if(slots_, [](const auto& slot) { return slot.expired(); });
      slots_.reserve(2 * slots_.size());
    }
    auto slot = std::make_shared<Value>(value);
    slots_.emplace_back(slot);
    return slot;
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const std::weak_ptr<Value>& slot : slots_) {
      if (const std::shared_ptr<Value> value = slot.lock()) visit(*value);
    }
  }

 private:
  SideVector<std::weak_ptr<Value>> slots_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

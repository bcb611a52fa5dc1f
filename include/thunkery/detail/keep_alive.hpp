// Keeping a slow path's values alive.
#pragma once

#include <span>

#include "thunkery/core/mutator.h"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

namespace detail {

using Registers = thk_mutator;

inline std::span<Value> from_c(thk_value* values, std::size_t count) {
  return {reinterpret_cast<Value*>(values), count};
}

/// Makes roots of the values that a slow path was given.
class KeepAlive {
 public:
  KeepAlive(Registers& registers, std::span<Value> values) : registers_{registers} {
    thk_begin_keeping(&registers, &kept_, reinterpret_cast<thk_value*>(values.data()),
                      values.size());
  }
  ~KeepAlive() { thk_end_keeping(&registers_, &kept_); }
  KeepAlive(const KeepAlive&) = delete;
  KeepAlive& operator=(const KeepAlive&) = delete;

  [[nodiscard]] std::span<Value> values() const { return from_c(kept_.values, kept_.count); }

 private:
  Registers& registers_;
  thk_kept kept_;
};

}  // namespace detail
}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

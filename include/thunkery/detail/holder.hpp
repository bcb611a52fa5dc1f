// What Root, Handle and Pin have in common: each reads like the value that it holds.
#pragma once

#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT::detail {

/// `Self` has `V get() const`.
template <class Self, class V>
class Holder {
 public:
  operator V() const { return value(); }  // NOLINT(google-explicit-constructor)

  // These three are for a Ref.
  explicit operator bool() const { return static_cast<bool>(value()); }
  V operator->() const { return value(); }
  decltype(auto) operator*() const { return *value(); }

  template <class T>
  [[nodiscard]] Ref<T> as() const {
    return value().template as<T>();
  }

 private:
  [[nodiscard]] V value() const { return static_cast<const Self&>(*this).get(); }
};

}  // namespace thunkery::inline THUNKERY_VARIANT::detail
#pragma GCC visibility pop

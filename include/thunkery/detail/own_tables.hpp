// Which types take their tables from `thk_own`.
#pragma once

#include "thunkery/detail/table_of.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

struct Array;
struct Cell;
struct Double;
struct Ephemeron;
struct Failure;
template <detail::RawType>
struct RawArray;
struct Resource;
struct Stack;

namespace detail {

struct Arguments;
struct CallFrame;
struct RestartFrame;
struct RootFrame;
struct Selector;
struct SwitchFrame;
struct TryFrame;
struct UpdateFrame;

template <class T>
struct OwnTable {};

#define THUNKERY_OWN_TABLE(field, Type)          \
  template <>                                    \
  struct OwnTable<Type> {                        \
    static Info info() { return thk_own.field; } \
  };
THK_OWN_TABLES(THUNKERY_OWN_TABLE)
#undef THUNKERY_OWN_TABLE

template <class T>
concept HasOwnTable = requires {
  OwnTable<T>::info();
};

}  // namespace detail
}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

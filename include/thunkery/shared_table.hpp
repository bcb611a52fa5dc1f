// Types that a shared library defines and other files of the process use.
#pragma once

#include "thunkery/constructor.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Goes in the type. Every use of its table then asks the library for it, so no relocation can
/// part it from its code or make a second one. That costs a call for each use:
///
///   struct From : Thunk { ...; THUNKERY_HIDDEN static Code entry; THUNKERY_SHARED_TABLE; };
#define THUNKERY_SHARED_TABLE \
  [[gnu::visibility("default"), gnu::const]] static ::thunkery::Info shared_table() noexcept

/// Goes on that type's `entry`, so that taking its address outside the library fails to link.
#define THUNKERY_HIDDEN [[gnu::visibility("hidden")]]

/// Goes in one source file of the library, beside any THUNKERY_ENTRY.
#define THUNKERY_DEFINE_SHARED_TABLE(Type) \
  ::thunkery::Info Type::shared_table() noexcept { return ::thunkery::detail::local_info<Type>(); }

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

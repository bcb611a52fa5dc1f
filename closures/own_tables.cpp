// Registers the tables that clients' inline code uses.
#include "thunkery/thunkery.hpp"

constinit thk_own_tables thk_own{};

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

[[gnu::constructor(101)]] void register_own_tables() {
#define THUNKERY_REGISTER(field, Type) \
  detail::Registered<Type>::enrol();   \
  thk_own.field = detail::local_info<Type>();
  THK_OWN_TABLES(THUNKERY_REGISTER)
#undef THUNKERY_REGISTER
}

}  // namespace
}  // namespace thunkery::inline THUNKERY_VARIANT

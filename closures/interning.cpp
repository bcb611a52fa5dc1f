#include "closures/interning.hpp"

#include "closures/process/lasting.hpp"
#include "closures/process/locks.hpp"
#include "closures/process/side_memory.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

Word Description::intern(absl::FunctionRef<Word()> make) const {
  static constinit Lasting<SideMap<std::string, Word>> interned;
  const auto lock = hold(ProcessLock::interned);
  // It stays 0, which is no table and no value, if `make` throws.
  Word& made = (*interned)[bytes_];
  if (made == 0) made = make();
  return made;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

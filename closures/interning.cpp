#include "closures/interning.hpp"

#include "closures/process/lasting.hpp"
#include "closures/process/locks.hpp"
#include "closures/process/side_memory.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {
/// In side memory like its table, where a leak checker would not see a pointer to the host's
/// memory.
using Key = std::basic_string<char, std::char_traits<char>, SideAllocator<char>>;
}  // namespace

Word Description::intern(absl::FunctionRef<Word()> make) const {
  static constinit Lasting<SideMap<Key, Word>> interned;
  const auto lock = hold(ProcessLock::interned);
  // It stays 0, which is no table and no value, if `make` throws.
  Word& made = (*interned)[Key{bytes_.data(), bytes_.size()}];
  if (made == 0) made = make();
  return made;
}

}  // namespace thunkery::inline THUNKERY_VARIANT

// Is loaded with dlopen(), and has a table of its own as well as the library's.
#include "library.hpp"

namespace {

struct Private : thunkery::Thunk {
  [[nodiscard]] static thunkery::Value compute(thunkery::Mutator& mutator) {
    return make<Shared>(mutator, 21);
  }
  static thunkery::Code entry;
};
THUNKERY_THUNK(Private)

}  // namespace

extern "C" [[gnu::visibility("default")]] thunkery::Word make_in_plugin(
    thunkery::Mutator& mutator) {
  return make<Private>(mutator).bits();
}

#include "tests/model/scripted.hpp"

namespace thunkery::test {

THUNKERY_THUNK(ScriptedThunk)
THUNKERY_FUNCTION(ScriptedFunction)
THUNKERY_ENTRY(ScriptedFrame, mutator, value) {
  return (*pop<ScriptedFrame>(mutator).script)(value);
}

}  // namespace thunkery::test

// A thunk, a function and a frame whose code is a lambda, for operations that know what each step
// must see. They are in no graph, so none runs once its operation has ended.
#pragma once

#include <functional>

#include "thunkery/thunkery.hpp"

namespace thunkery::test {

using Script = std::function<Step(Value)>;

struct ScriptedThunk : Thunk {
  const Script* script;
  Value held;
  Step compute(Mutator& /*mutator*/) const { return (*script)(held); }
  static Code entry;
};

struct ScriptedFunction : Function<1> {
  const Script* script;
  Step call(Mutator& /*mutator*/, Value argument) const { return (*script)(argument); }
  static Code entry;
};

struct ScriptedFrame : Frame {
  const Script* script;
  static Code entry;
};

}  // namespace thunkery::test

// The frames that only the library's compiled code pushes.
#pragma once

#include "thunkery/thunk.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

using detail::UpdateFrame;

/// Stops the trampoline.
struct StopFrame : Frame {
  static Code entry;
};

/// At the bottom of a stack. Returning to it finishes the stack.
struct BottomFrame : Frame {
  static Code entry;
};

/// At the bottom of every other segment.
struct LinkFrame : Frame {
  static Code entry;
};

/// What a Root leaves if it ends under frames that cannot be moved down over it.
struct EndedRootFrame : Frame {
  Value unused;
  static Code entry;
};

// These two ignore the value that they are given, so one goes on top of frames that are set aside.

/// Evaluates a thunk. It fits where the thunk's update frame was.
struct ReenterFrame : Frame {
  Value thunk;
  static Code entry;
};

/// Takes a step that was about to be taken.
struct RetryFrame : Frame {
  Code* code;
  Value value;
  static Code entry;
};

/// Under a running finalizer. It becomes an update frame if the finalizer has to wait: see
/// Note [Finalizers that wait] in gc/mutator/finalizers.hpp.
struct FinalizerFrame : Frame {
  Value unused;
  static Code entry;
};

static_assert(sizeof(FinalizerFrame) == sizeof(UpdateFrame));
static_assert(sizeof(EndedRootFrame) == sizeof(detail::RootFrame));
static_assert(sizeof(ReenterFrame) == sizeof(UpdateFrame));

template <class... Types>
bool is_any_of(const Closure& frame) {
  return ((frame.info() == info_of<Types>()) || ...);
}

/// Whether a stack with this frame on top can go on without being given a value.
inline bool needs_no_value(const Closure& top) { return is_any_of<ReenterFrame, RetryFrame>(top); }

template <class T>
T read_frame(const Closure& frame) {
  return detail::FrameAccess<T>::read(address_of(&frame));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// Telling the library's native frames from the embedder's, for conservative scanning.
//
// Note [Library frames]
//
// A native frame has words that its function never writes, and those hold whatever an earlier call
// left there. One such word in a slow path's frame can point to the head of a stream for the whole
// run. The library keeps its own values in precise roots, so a conservative scan needs none of its
// frames: only the embedder's frames, and the embedder's registers as they were on entry.
//
//   | main | saved registers | force, the trampoline | a step | saved registers | the collector |
//    \------ scanned -------/^ entry        callout ^ \------- scanned --------/^ entry
//
// Each function by which the embedder reaches a safe point makes a LibraryEntry. Each place where
// the library calls code that may reach one makes a Callout. Leaving out a LibraryEntry only scans
// more than is needed, but leaving out a Callout would lose roots.
#pragma once

#include "thunkery/core/mutator.h"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)

/// The addresses [callout, entry) of a native stack.
struct thk_library_frames {
  /// 0 while the library itself is running: its frames then reach to the top of the stack.
  uintptr_t callout;
  uintptr_t entry;
  thk_library_frames* outer;
};

namespace thunkery::inline THUNKERY_VARIANT::detail {

#ifndef __x86_64__
/// An address under the whole frame of the function that calls this.
[[gnu::noinline]] inline Address under_callers_frame() {
  asm volatile("");
  return address_of(__builtin_frame_address(0));
}
#endif

/// Has the function that this is inlined into save every register that its caller may be using, and
/// returns an address under them. That function must be `noinline`, or the frame would be the
/// embedder's own.
[[gnu::always_inline]] inline Address save_callers_registers() {
  __builtin_unwind_init();
#ifdef __x86_64__
  // The return address and the six callee-saved registers open the frame.
  return address_of(__builtin_dwarf_cfa()) - 7 * sizeof(void*);
#else
  return under_callers_frame();
#endif
}

/// While one exists, the native frames under `entry` are the library's. One that is made by the
/// library's own call does nothing.
class LibraryEntry {
 public:
  [[gnu::always_inline]] LibraryEntry(thk_mutator& mutator, Address entry)
      : mutator_{mutator}, frames_{0, entry, mutator.library_frames} {
    const bool is_from_embedder = frames_.outer == nullptr || frames_.outer->callout != 0;
    mutator.library_frames = is_from_embedder ? &frames_ : frames_.outer;
  }
  [[gnu::always_inline]] explicit LibraryEntry(thk_mutator& mutator)
      : LibraryEntry{mutator, save_callers_registers()} {}
  [[gnu::always_inline]] ~LibraryEntry() { mutator_.library_frames = frames_.outer; }
  LibraryEntry(const LibraryEntry&) = delete;
  LibraryEntry& operator=(const LibraryEntry&) = delete;

 private:
  thk_mutator& mutator_;
  thk_library_frames frames_;
};

/// While one exists, the functions that its maker calls may be the embedder's.
class Callout {
 public:
  /// `lowest_local` is the lowest variable of the maker's that must not be scanned.
  [[gnu::always_inline]] Callout(thk_mutator& mutator, [[maybe_unused]] const void* lowest_local)
      : frames_{mutator.library_frames} {
    if (frames_ == nullptr || frames_->callout != 0) {
      frames_ = nullptr;
      return;
    }
#ifdef __x86_64__
    asm volatile("mov %%rsp, %0" : "=m"(frames_->callout));
#else
    // On some targets a function saves its arguments at the bottom of its caller's frame.
    frames_->callout = address_of(lowest_local);
#endif
  }
  [[gnu::always_inline]] ~Callout() {
    if (frames_ != nullptr) frames_->callout = 0;
  }
  Callout(const Callout&) = delete;
  Callout& operator=(const Callout&) = delete;

 private:
  thk_library_frames* frames_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::detail
#pragma GCC visibility pop

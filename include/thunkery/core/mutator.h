// The part of a mutator that inline code reads and writes, and the checks on it.
#pragma once

#include "thunkery/core/table.h"

THK_BEGIN_DECLARATIONS

/// Values in native memory that are roots for the length of a call.
typedef struct thk_kept {
  thk_value* values;
  size_t count;
  const struct thk_kept* outer;
} thk_kept;

/// An address, in a type that no word of the heap has. The compiler then knows that writing a
/// closure or a frame leaves a mutator's pointers as they were, and can keep them in registers.
#if UINTPTR_MAX == UINT32_MAX
typedef unsigned long thk_cursor;
#else
typedef unsigned long long thk_cursor;
#endif

/// The longest frame, in words, that thk_step_inputs has room for.
enum { THK_INPUT_WORDS = 34 };

/// What the running step was given, so that it can start again if an asynchronous exception cuts it
/// short. See Note [Restarting a step] in gc/stacks/step_inputs.hpp.
typedef struct thk_step_inputs {
  thk_code* code;
  thk_value value;
  /// What the step has taken:
  ///
  ///   the stack pointer at its start     nothing
  ///   that plus THK_TOOK_A_FRAME         the frame that was on top
  ///   a thunk plus THK_TOOK_A_THUNK      that thunk's fields, and `value` does not count
  ///   THK_TOOK_TOO_MUCH                  more than is recorded here
  ///   THK_MET_A_COLLECTION               a collection has moved this word to the library's keeping
  thk_cursor taken;
  /// A copy of that frame, or of the thunk's fields that hold values.
  thk_word words[THK_INPUT_WORDS];  // NOLINT(modernize-avoid-c-arrays)
} thk_step_inputs;

enum { THK_TOOK_TOO_MUCH, THK_TOOK_A_FRAME, THK_TOOK_A_THUNK, THK_MET_A_COLLECTION };

struct thk_library_frames;

struct thk_mutator {
  /// The next free byte of the allocation area.
  thk_cursor hp;
  /// Allocation may not pass this. Any thread zeroes it to get the mutator's attention.
  thk_atomic limit;
  /// The limit for checks that run no handler. A request that they would pass over leaves it be.
  thk_atomic quiet_limit;
  /// The header of the top frame. The stack grows down.
  thk_cursor sp;
  uintptr_t stack_limit;
  /// The limit for update frames: the same, or the highest address if claiming a thunk needs care.
  uintptr_t update_limit;
  /// The address of the segment that `sp` is in.
  uintptr_t segment;
  /// The state of the thunks that the running stack is evaluating.
  thk_word blackhole;
  bool claims_need_care;
  /// Other mutators may be running, so claims and the barrier need atomic instructions.
  bool has_company;
  /// Under `verify`, and with conservative roots.
  bool leaving_needs_care;
  /// Steps are taken while their code is above this: 0, or the highest address to stop them.
  thk_atomic trap;
  const thk_kept* kept;
  /// If 0, the thread is in a foreign call or is parked, and others may collect.
  thk_atomic is_inside;

  // For a back end that keeps the limit in a register: see register_limit.hpp.
  /// Zero whenever `limit` is, and otherwise all ones.
  thk_atomic limit_mask;
  /// Set by that code while the register holds the limit.
  thk_atomic in_managed_code;

  /// Those of the innermost call of the trampoline.
  thk_step_inputs* inputs;
  /// The parts of the native stack that a conservative scan leaves out, innermost first.
  struct thk_library_frames* library_frames;
};

enum {
  THK_BLOCK_SIZE = 32 << 10,
  /// A larger closure gets blocks of its own, and is not copied while it is larger.
  THK_MAX_SMALL_SIZE = THK_BLOCK_SIZE / 2,
  /// How far ahead of the heap and stack pointers memory is fetched.
  THK_PREFETCH_DISTANCE = 1536
};

/// The heap check. It adds, and never subtracts, so that a limit of zero fails it.
THK_INLINE bool thk_has_room(const thk_mutator* mutator, uintptr_t hp, size_t bytes,
                             bool is_interruptible) {
  return bytes <= THK_MAX_SMALL_SIZE &&
         hp + bytes <= thk_load_relaxed(is_interruptible ? &mutator->limit : &mutator->quiet_limit);
}

/// Takes room that has been checked for, and which must hold closures by the next safe point.
THK_INLINE uintptr_t thk_bump(thk_mutator* mutator, uintptr_t hp, size_t bytes) {
  // The compiler can then see that a new closure's pointer has its tag.
  if (hp % THK_WORD_SIZE != 0) __builtin_unreachable();
  mutator->hp = hp + bytes;
  __builtin_prefetch(thk_words_at(hp + THK_PREFETCH_DISTANCE), 1);
  return hp;
}

#define THK_NEEDS_PADDING(alignment) (THK_WORD_SIZE < 8 && (alignment) != THK_ALIGN_ANY)
/// The bytes that a closure of `words` takes: one word more if it has to be aligned.
#define THK_ROOM_FOR(words, alignment) \
  (((words) + (THK_NEEDS_PADDING(alignment) ? 1U : 0U)) * THK_WORD_SIZE)

/// Where a closure goes in the room made for it. The spare word becomes a filler.
THK_INLINE uintptr_t thk_align_within(uintptr_t room, size_t words, unsigned alignment) {
  if (!THK_NEEDS_PADDING(alignment)) return room;
  const bool is_aligned = (room % 8 == 0) == (alignment == THK_ALIGN_EVEN);
  thk_write_header(is_aligned ? room + words * THK_WORD_SIZE : room, thk_own.filler);
  return is_aligned ? room : room + THK_WORD_SIZE;
}

/// Checks, bumps and writes the header, for a table that is known only at run time. If there is no
/// room it does nothing. Requires a fixed layout of `payload_words`.
THK_INLINE bool thk_try_start(thk_mutator* mutator, thk_info info, size_t payload_words,
                              uintptr_t* closure) {
  const unsigned alignment = thk_table(info)->alignment;
  const size_t bytes = THK_ROOM_FOR(1 + payload_words, alignment);
  const uintptr_t room = mutator->hp;
  if (!THK_LIKELY(thk_has_room(mutator, room, bytes, false))) return false;
  *closure = thk_align_within(thk_bump(mutator, room, bytes), 1 + payload_words, alignment);
  thk_write_header(*closure, info);
  return true;
}

THK_INLINE void thk_begin_keeping(thk_mutator* mutator, thk_kept* kept, thk_value* values,
                                  size_t count) {
  kept->values = values;
  kept->count = count;
  kept->outer = mutator->kept;
  mutator->kept = kept;
}
THK_INLINE void thk_end_keeping(thk_mutator* mutator, const thk_kept* kept) {
  mutator->kept = kept->outer;
}

THK_INLINE bool thk_poll_is_due(const thk_mutator* mutator) {
  return thk_load_relaxed(&mutator->limit) == 0;
}

THK_COLD void thk_leave_slowly(thk_mutator* mutator) THK_NOEXCEPT THK_LINK(thk_leave_slowly);
/// Waits out a collection, and puts the limits back.
THK_COLD void thk_reenter_slowly(thk_mutator* mutator) THK_NOEXCEPT THK_LINK(thk_reenter_slowly);

THK_INLINE bool thk_is_inside(const thk_mutator* mutator) {
  return thk_load_relaxed(&mutator->is_inside) != 0;
}

/// Begins a foreign call. Until thk_reenter(), other threads may collect, and this one must not use
/// the mutator, its roots or any closure that is not pinned.
THK_INLINE void thk_leave(thk_mutator* mutator) {
  if (THK_UNLIKELY(mutator->leaving_needs_care)) thk_leave_slowly(mutator);
  __atomic_store_n(&mutator->is_inside.bits, 0, __ATOMIC_RELEASE);
}

/// A safe point. A collector zeroes the limit and then looks at the flag. This sets the flag and
/// then looks at the limit, so at least one of the two sees the other.
THK_INLINE void thk_reenter(thk_mutator* mutator) {
  __atomic_store_n(&mutator->is_inside.bits, 1, __ATOMIC_SEQ_CST);
  if (THK_UNLIKELY(__atomic_load_n(&mutator->quiet_limit.bits, __ATOMIC_SEQ_CST) == 0)) {
    thk_reenter_slowly(mutator);
  }
}

THK_END_DECLARATIONS

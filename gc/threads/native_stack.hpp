// A thread's own stack: how much of it is left, and what is on it.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>

#include "closures/process/side_memory.hpp"
#include "gc/threads/native_ranges.hpp"
#include "thunkery/detail/library_frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Whether less is left than a collection and a throw may need: a quarter of the stack, or
/// 256 KiB if that is less. False on a stack that the thread did not start with.
bool native_stack_is_nearly_full();

/// Reads memory that is not ours, where sanitizers and Valgrind see faults in any read.
void read_foreign_words(Address from, std::span<Word> to);

/// The native stack and registers of the thread that makes it, for conservative scanning. It leaves
/// out the library's own frames: see Note [Library frames].
class NativeStack {
 public:
  using Visit = absl::FunctionRef<void(AddressRange)>;

  NativeStack(const NativeRanges& coroutines, const thk_mutator& registers);

  /// On its thread, before others may collect. It takes a copy, since in a foreign call the frames
  /// go on running, and may move a pointer from where a scan has yet to look to where it has been.
  void save() noexcept;

  /// Shows all that may hold a pointer: as it is, on its own thread while that is inside, and
  /// otherwise as it was saved. Throws std::logic_error if the thread is on a stack that has not
  /// been registered, and HeapExhausted if there was no memory for the copy.
  void visit(bool is_current, Visit visit);

 private:
  enum class Position : std::uint8_t { own_stack, coroutine, unknown_stack, not_saved };

  void visit_running_stack(Visit visit);
  void visit_from_here(Visit visit);

  const NativeRanges& coroutines_;
  const thk_mutator& registers_;
  AddressRange own_;
  Position position_ = Position::own_stack;
  SideVector<Word> saved_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

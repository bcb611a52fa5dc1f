// What the running step was given, as the collector and the unwinder see it.
//
// Note [Restarting a step]
//
// Between two steps, all that a thunk has left to do is in frames, which an asynchronous exception
// can freeze. Inside a step, some of it is in native variables, which the exception destroys. So
// each call of the trampoline keeps the inputs of its running step: the code, the value, and a copy
// of the one frame that the step popped or of the fields of the thunk that it entered.
//
//   when the step began      when it was cut short     rewound, and ready to freeze
//
//                            | pushed by it |          | retry: code, value |
//   | its own frame |        | pushed by it |          | its own frame      |
//   | update frame  |        | update frame |          | update frame       |
//
// Starting again repeats the step's stores and I/O, so a short step is first given the grace to
// end: see gc/machine/asynchronous.cpp.
//
// The inputs are roots, but not at any price. A step that consumes a stream in a native loop has
// the stream's head among its inputs, and cannot both start again and run in constant space. A
// major collection therefore traces inputs last, and measures what they alone keep alive. The
// inputs are released once that is more than the heap held when the step began, or if it is what
// exhausts the heap. If such a step is then cut short, its thunks raise AbandonedError.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "closures/process/side_memory.hpp"
#include "gc/memory/block_bitmap.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/core/machine.h"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class StepInputs : public thk_step_inputs {
 public:
  /// The copy of the frame is left unwritten, since each native call makes one of these.
  StepInputs() {
    code = nullptr;
    release();
  }

  static StepInputs& of(thk_mutator& registers) {
    return static_cast<StepInputs&>(*registers.inputs);
  }

  /// Whether they are all that the step has consumed, so that it could start again from them.
  [[nodiscard]] bool are_complete() const {
    return taken >> THK_TAKEN_SHIFT == 0 && (frame_bytes() == 0 || popped == sp);
  }
  /// After this they are incomplete and keep nothing alive, until the next step begins.
  void release() { taken = 1U << THK_TAKEN_SHIFT | THK_TOOK_A_THUNK; }

  // The rest requires complete inputs.

  [[nodiscard]] bool are_of_a_thunk() const { return (taken & THK_TOOK_A_THUNK) != 0; }
  [[nodiscard]] Value thunk() const { return Value::pointer(Value{value}.closure(), Tag::unknown); }
  /// The saved copy of one of the thunk's fields.
  [[nodiscard]] Value& copy_of(const Value& field) {
    return slot_at(&words[&field - thunk().closure()->fields()]);
  }

  /// 0 if the step has popped no frame.
  [[nodiscard]] std::size_t frame_bytes() const { return taken & ~flags; }
  [[nodiscard]] const Closure& frame() const {
    return *reinterpret_cast<const Closure*>(frame_bytes() <= sizeof words ? words
                                                                           : long_frame_->data());
  }
  /// The first frame that the step has left as it was. A thunk's step has its update frame instead.
  [[nodiscard]] Address base() const { return sp + frame_bytes(); }
  /// For when the stack drops a spent frame at `from`, which leaves `to` on top.
  void move_base(Address from, Address to) {
    if (!are_complete() || are_of_a_thunk() || base() != from) return;
    popped = sp += to - from;
  }

  /// Calls `visit(Value&)` on each root. The thunk comes last, with a tag, so that the tracer keeps
  /// the closure itself even if it has come to stand for another.
  void for_each_root(auto visit) {
    if (frame_bytes() != 0) frame().for_each_slot(visit);
    if (are_of_a_thunk()) {
      // In a collection the thunk's header may have been replaced.
      const std::uint32_t mask = (taken & has_met_a_collection) != 0 ? thunk_mask_ : thunk().closure()->info()->pointer_mask;
      // The first field is the thunk's state.
      for_each_bit(mask & ~1U, [&](std::size_t field) { visit(slot_at(&words[field])); });
    }
    visit(slot_at(&value));
  }

  /// Before each collection, while the thunk's header can be read. `used_bytes` is the heap's.
  void prepare_for_collection(std::size_t used_bytes) {
    if (are_of_a_thunk()) {
      thunk_mask_ = thunk().closure()->info()->pointer_mask;
      value = Value::pointer(thunk().closure(), Tag::last);
    }
    if ((taken & has_met_a_collection) != 0) return;
    taken |= has_met_a_collection;
    budget_ = used_bytes + spare_bytes;
    held_bytes = 0;
  }
  [[nodiscard]] bool are_over_budget() const { return held_bytes > budget_; }

  /// For a frame that `words` has no room for.
  void save_long_frame(Address frame, std::size_t bytes) noexcept {
    if (long_frame_ == nullptr) long_frame_ = make_uninitialized<LongFrame>();
    if (long_frame_ == nullptr || bytes > sizeof(LongFrame)) return release();
    std::copy_n(pointer_to<Word>(frame), bytes / word_size, long_frame_->data());
  }

  /// What they alone kept alive in the latest major collection.
  std::size_t held_bytes;

 private:
  using LongFrame = std::array<Word, THK_ARGUMENTS_BYTES(max_arguments) / word_size>;

  /// A bit of `taken`, so that the next step's beginning clears it at no cost.
  static constexpr std::uint32_t has_met_a_collection = 2;
  static constexpr std::uint32_t flags = THK_TOOK_A_THUNK | has_met_a_collection;
  /// What the step may add to its inputs, by forcing them, and still start again. It is a quarter
  /// of the footprint that any heap is allowed, so the first major collection finds a stream out.
  static constexpr std::size_t spare_bytes = std::size_t{8} << 20U;

  static Value& slot_at(void* word) { return *static_cast<Value*>(word); }

  std::size_t budget_;
  std::uint32_t thunk_mask_;
  SidePtr<LongFrame> long_frame_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

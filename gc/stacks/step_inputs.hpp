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
// inputs are released once that is 8 MiB more than the heap held at the step's first collection, or
// if it is what exhausts the heap. If such a step is then cut short, its thunks raise
// AbandonedError.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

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
  [[nodiscard]] bool are_complete() const { return record() != THK_TOOK_TOO_MUCH; }
  /// After this they are incomplete and keep nothing alive, until the next step begins.
  void release() { taken = THK_TOOK_TOO_MUCH; }

  // The rest requires complete inputs.

  [[nodiscard]] bool are_of_a_thunk() const { return (record() & THK_TOOK_A_THUNK) != 0; }
  [[nodiscard]] Value thunk() const {
    const Address address =
        has_met_a_collection() ? Value{value}.address() : taken - THK_TOOK_A_THUNK;
    return Value::pointer(pointer_to<Closure>(address), Tag::unknown);
  }
  /// The saved copy of one of the thunk's fields.
  [[nodiscard]] Value& copy_of(const Value& field) {
    return slot_at(&words[&field - thunk().closure()->fields()]);
  }

  /// 0 if the step has popped no frame.
  [[nodiscard]] std::size_t frame_bytes() const {
    return (record() & THK_TOOK_A_FRAME) != 0 ? head().size_in_words() * word_size : 0;
  }
  [[nodiscard]] const Closure& frame() const {
    return frame_bytes() <= sizeof words ? head()
                                         : *pointer_to<Closure>(address_of(long_frame_.get()));
  }
  /// The first frame that the step has left as it was. A thunk's step has its update frame instead.
  [[nodiscard]] Address base() const {
    return (record() & ~Address{THK_TOOK_A_FRAME}) + frame_bytes();
  }
  /// For when the stack drops a spent frame at `from`, which leaves `to` on top.
  void move_base(Address from, Address to) {
    if (are_complete() && !are_of_a_thunk() && base() == from) record() += to - from;
  }

  /// Calls `visit(Value&)` on each root. Requires make_roots() since the latest collection.
  void for_each_root(auto visit) {
    if (frame_bytes() != 0) frame().for_each_slot(visit);
    for_each_bit(thunks_fields_, [&](std::size_t field) { visit(slot_at(&words[field])); });
    visit(slot_at(&value));
  }
  /// Before a collection or a verification, while the thunk's header can still be read. The thunk
  /// becomes the value, with a tag, so that the tracer keeps the closure itself even if it has come
  /// to stand for another.
  void make_roots() {
    thunks_fields_ = 0;
    if (!are_of_a_thunk()) return;
    // The first field is the thunk's state.
    thunks_fields_ = thunk().closure()->info()->pointer_mask & ~1U;
    value = Value::pointer(thunk().closure(), Tag::last);
  }

  /// `used_bytes` is the heap's.
  void prepare_for_collection(std::size_t used_bytes) {
    make_roots();
    if (has_met_a_collection()) return;
    record_ = std::exchange(taken, THK_MET_A_COLLECTION);
    budget_ = used_bytes + spare_bytes;
    held_bytes = 0;
  }
  [[nodiscard]] bool are_over_budget() const { return held_bytes > budget_; }

  /// What thk_raise_sp() does, for any frame and at any time. Requires complete inputs.
  void record_pop(Address frame, std::size_t bytes) noexcept {
    if (record() == frame + THK_TOOK_A_FRAME) return;
    if (record() != frame) return release();
    if (bytes > sizeof words) {
      if (long_frame_ == nullptr) long_frame_ = make_uninitialized<LongFrame>();
      if (long_frame_ == nullptr || bytes > sizeof(LongFrame)) return release();
      std::copy_n(pointer_to<Word>(frame), bytes / word_size, long_frame_->data());
    }
    std::copy_n(pointer_to<Word>(frame), std::min(bytes, sizeof words) / word_size, words);
    record() += THK_TOOK_A_FRAME;
  }

  /// What they alone kept alive in the latest major collection.
  std::size_t held_bytes;

 private:
  using LongFrame = std::array<Word, THK_ARGUMENTS_BYTES(max_arguments) / word_size>;

  /// What the step may add to its inputs, by forcing them, and still start again. It is well under
  /// the 32 MiB that a heap may always grow by, so a stream passes it by the first major
  /// collection.
  static constexpr std::size_t spare_bytes = std::size_t{8} << 20U;

  static Value& slot_at(void* word) { return *static_cast<Value*>(word); }

  /// The first collection in a step moves `taken` to `record_`. The next step's beginning
  /// overwrites `taken`, and so forgets the budget at no cost.
  [[nodiscard]] bool has_met_a_collection() const { return taken == THK_MET_A_COLLECTION; }
  thk_cursor& record() { return has_met_a_collection() ? record_ : taken; }
  [[nodiscard]] Address record() const { return has_met_a_collection() ? record_ : taken; }
  /// The start of the frame, which is enough to give its size.
  [[nodiscard]] const Closure& head() const { return *pointer_to<Closure>(address_of(words)); }

  thk_cursor record_;
  std::size_t budget_;
  std::uint32_t thunks_fields_;
  SidePtr<LongFrame> long_frame_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

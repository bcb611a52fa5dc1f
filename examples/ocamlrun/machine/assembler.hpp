// Writes operations, and fills in the operands that depend on code that may come later.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "machine/operations.hpp"
#include "machine/program.hpp"

namespace ocamlrun {

/// A place in the CODE section, in words.
enum class Label : std::uint32_t {};

[[noreturn, gnu::cold]] void throw_damaged_code(Label place, std::string_view problem);

/// A function's place among those of one `let rec`. Any other is a group of one.
struct GroupMember {
  std::int32_t position = 0;
  std::int32_t group_size = 1;
};

class Assembler {
 public:
  explicit Assembler(std::size_t code_words);

  [[nodiscard]] std::size_t next_slot() const { return size_; }
  /// Says where the instruction that is about to be translated is.
  void define(Label label) { slot_of_[static_cast<std::size_t>(label)] = size_; }
  void define_function(Label entry, GroupMember member) { functions_.push_back({entry, member}); }

  template <class T>
  void emit(std::int32_t operand = 0) {
    operation_start_ = size_;
    program_.operations[size_] = op::id_of<T>;
    add_operand(operand);
  }
  template <class T>
  void emit(Label target) {
    emit<T>();
    refer_to(target);
  }

  // Further slots of the latest operation.
  void add_operand(std::int32_t operand) { append({.operand = operand}); }
  void add_whole(auto operand) { append(std::bit_cast<Slot>(operand)); }
  void add_target(Label target) {
    add_operand(0);
    refer_to(target);
  }

  /// OCaml reaches both the captured values and the other functions of a group by a distance from
  /// the running function. This says that the latest operand is such a distance, to one of these.
  enum class Reach : bool { captured_value, function };
  void relocate(Reach reach) { distances_.push_back({operation_start_, reach}); }

  Program finish() &&;

 private:
  struct Jump {
    std::uint32_t operation;
    std::uint32_t slot;
    Label target;
  };
  struct Distance {
    std::uint32_t slot;
    Reach reach;
  };
  struct Function {
    Label entry;
    GroupMember member;
  };

  [[gnu::always_inline]] void append(Slot slot) { program_.code[size_++] = slot; }
  void refer_to(Label target) { jumps_.push_back({operation_start_, size_ - 1, target}); }
  [[nodiscard]] std::uint32_t slot_of(Label label) const;
  void resolve_distances();

  Program program_;
  std::uint32_t size_ = 0;
  std::uint32_t operation_start_ = 0;
  /// By label. Slot 0 is never an instruction's, so it stands for none.
  Pages<std::uint32_t> slot_of_;
  std::vector<Jump> jumps_;
  std::vector<Distance> distances_;
  std::vector<Function> functions_;
};

}  // namespace ocamlrun

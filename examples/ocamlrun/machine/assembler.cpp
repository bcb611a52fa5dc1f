#include "machine/assembler.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <utility>

namespace ocamlrun {
namespace {

/// In OCaml's block for a group, each function has two words, with a header between one and the
/// next. The captured values come after the last.
constexpr std::int32_t words_per_function = 3;

/// The field that holds the same thing here: see make_recursive_functions().
std::int32_t field_for(std::int32_t distance, Assembler::Reach reach, GroupMember member) {
  const std::int32_t from_first = distance + words_per_function * member.position;
  if (reach == Assembler::Reach::function) return 1 + from_first / words_per_function;
  const std::int32_t captured = from_first - (words_per_function * member.group_size - 1);
  return 1 + (member.group_size > 1 ? member.group_size : 0) + captured;
}

}  // namespace

void throw_damaged_code(Label place, std::string_view problem) {
  throw FatalError{absl::StrFormat("the CODE section is damaged at word %d: %s",
                                   static_cast<std::uint32_t>(place), problem)};
}

Assembler::Assembler(std::size_t code_words) : slot_of_{code_words} {
  // No word of an instruction becomes more than two slots.
  const std::size_t most_slots = 2 * code_words + 16;
  program_.code = Pages<Slot>{most_slots};
  program_.operations = Pages<OperationId>{most_slots};
  jumps_.reserve(code_words / 2);
  distances_.reserve(code_words / 2);

  // Both ways in push a handler, so that raising never has to ask whether there is one.
  const auto push_stopping_handler = [&] {
    emit<op::PushHandler>(-static_cast<std::int32_t>(next_slot()));
  };
  emit<op::Stop>();

  program_.raise = next_slot();
  emit<op::Raise>();

  program_.callback = next_slot();
  push_stopping_handler();
  emit<op::Pushing<op::Local>>(5);  // the argument, under the function and the handler's frame
  emit<op::Pushing<op::Local>>(1);
  emit<op::Call<1>>();
  emit<op::Stop>();

  program_.main = next_slot();
  push_stopping_handler();
}

Program Assembler::finish() && {
  // So that nothing runs off the end.
  emit<op::Stop>();
  for (const Jump& jump : jumps_) {
    program_.code[jump.slot].operand =
        static_cast<std::int32_t>(slot_of(jump.target) - jump.operation);
  }
  resolve_distances();
  return std::move(program_);
}

std::uint32_t Assembler::slot_of(Label label) const {
  const auto word = static_cast<std::size_t>(label);
  if (word >= slot_of_.size() || slot_of_[word] == 0) {
    throw_damaged_code(label, "a jump leads there, but no instruction starts there");
  }
  return slot_of_[word];
}

// ocamlc writes each function in one piece, so code belongs to the last entry before it.
void Assembler::resolve_distances() {
  std::sort(functions_.begin(), functions_.end(),
            [](const Function& a, const Function& b) { return a.entry < b.entry; });
  auto next = functions_.begin();
  GroupMember owner;
  for (const auto [slot, reach] : distances_) {
    for (; next != functions_.end() && slot_of(next->entry) <= slot; ++next) owner = next->member;
    std::int32_t& operand = program_.code[slot].operand;
    operand = field_for(operand, reach, owner);
  }
}

}  // namespace ocamlrun

#include "machine/translate.hpp"

#include <absl/strings/str_format.h>

#include <bit>
#include <cstring>
#include <utility>

#include "machine/assembler.hpp"
#include "machine/opcodes.hpp"
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Many instructions come in a family, with the operand in the opcode.
constexpr std::int32_t operator-(Opcode opcode, Opcode first) {
  return static_cast<std::int32_t>(opcode) - static_cast<std::int32_t>(first);
}

class Translator {
 public:
  Translator(const Executable& executable, std::size_t global_count)
      : code_{executable.code()},
        global_count_{global_count},
        names_{executable.primitive_names()},
        out_{word_count()} {
    const Primitives known;
    for (const std::string& name : names_) callees_.push_back(callee_for(name, known));
  }

  [[gnu::flatten]] Program run() && {
    while (next_ < word_count()) {
      instruction_ = static_cast<Label>(next_);
      out_.define(instruction_);
      translate(static_cast<Opcode>(read()));
    }
    Program program = std::move(out_).finish();
    program.primitive_names = std::move(names_);
    return program;
  }

 private:
  /// What a call of a primitive becomes.
  struct Callee {
    Primitive primitive;
    /// If it is one of those that are too short to be worth a call.
    void (Assembler::*emit_in_line)(std::int32_t) = nullptr;
  };

  static Callee callee_for(const std::string& name, const Primitives& known) {
    using op::Bounds;
    if (name == "caml_array_get_addr") return in_line<op::Element<Bounds::checked>>(2);
    if (name == "caml_array_set_addr") return in_line<op::SetElement<Bounds::checked>>(3);
    if (name == "caml_bytes_set") return in_line<op::SetCharacter<Bounds::checked>>(3);
    if (name == "caml_string_get" || name == "caml_bytes_get") {
      return in_line<op::Character<Bounds::checked>>(2);
    }
    if (name == "caml_ml_string_length" || name == "caml_ml_bytes_length") {
      return in_line<op::StringLength>(1);
    }
    return {known.find(name)};
  }

  template <class T>
  static Callee in_line(std::size_t arity) {
    return {{nullptr, arity}, &Assembler::emit<T>};
  }

  [[nodiscard]] std::size_t word_count() const { return code_.size() / sizeof(std::int32_t); }

  std::int32_t read() {
    if (next_ == word_count()) throw_damaged_code(instruction_, "the instruction is cut short");
    std::int32_t word = 0;
    std::memcpy(&word, code_.data() + next_++ * sizeof word, sizeof word);
    return word;
  }

  std::int32_t read_below(std::size_t bound, const char* what) {
    const std::int32_t number = read();
    if (static_cast<std::size_t>(number) >= bound) {
      throw_damaged_code(instruction_, absl::StrFormat("%s %d is out of range", what, number));
    }
    return number;
  }

  std::int32_t read_global() { return read_below(global_count_, "global"); }
  std::int32_t read_field() { return read_below(max_short_size, "field"); }
  BlockTag read_tag() {
    return static_cast<BlockTag>(read_below(static_cast<std::size_t>(BlockTag::string), "tag"));
  }

  /// A jump is counted from its own word, or from the first of a table of them.
  Label read_label() { return read_label(next_); }
  Label read_label(std::size_t origin) {
    return static_cast<Label>(origin + static_cast<std::size_t>(read()));
  }

  template <class Load>
  void load(bool pushes, std::int32_t operand = 0) {
    pushes ? out_.emit<op::Pushing<Load>>(operand) : out_.emit<Load>(operand);
  }

  void load_captured(bool pushes, std::int32_t distance) {
    load<op::Captured>(pushes, distance);
    out_.relocate(Assembler::Reach::captured_value);
  }

  void load_function(bool pushes, std::int32_t distance) {
    if (distance == 0) return load<op::Self>(pushes);
    load<op::Captured>(pushes, distance);
    out_.relocate(Assembler::Reach::function);
  }

  void load_atom(bool pushes, BlockTag tag) {
    load<op::Static>(pushes);
    out_.add_whole(atom(tag));
  }

  template <std::size_t Size>
  void make_block(std::int32_t size = Size) {
    if (size <= 0) throw_damaged_code(instruction_, "a block must have a field");
    out_.emit<op::MakeBlock<Size>>(size);
    out_.add_whole(block_table(read_tag(), static_cast<std::size_t>(size)));
  }

  /// The first captured value is in the accumulator, and the others are on the stack.
  std::int32_t read_captured(std::int32_t group_size) {
    const std::int32_t captured =
        read_below(max_short_size - static_cast<std::size_t>(group_size), "closure size");
    if (captured != 0) out_.emit<op::Push>();
    return captured;
  }

  void make_function() {
    const auto captured = static_cast<std::size_t>(read_captured(1));
    const Label entry = read_label();
    out_.emit<op::MakeFunction>(entry);
    out_.add_whole(block_table(BlockTag::function, 1 + captured));
    out_.define_function(entry, {});
  }

  void make_group() {
    const std::int32_t count = read_below(max_short_size, "group size");
    if (count == 0) throw_damaged_code(instruction_, "a group must have a function");
    if (count == 1) {
      make_function();
      return out_.emit<op::Push>();
    }
    const std::int32_t captured = read_captured(count);
    out_.emit<op::MakeRecursiveFunctions>(count);
    out_.add_operand(captured);
    const std::size_t table = next_;
    for (std::int32_t i = 0; i < count; ++i) {
      const Label entry = read_label(table);
      out_.add_target(entry);
      out_.define_function(entry, {.position = i, .group_size = count});
    }
  }

  void jump_table() {
    const auto counts = static_cast<std::uint32_t>(read());
    const std::uint32_t constants = counts & 0xFFFFU;
    out_.emit<op::Switch>(static_cast<std::int32_t>(constants));
    const std::size_t table = next_;
    for (std::uint32_t i = 0; i < constants + (counts >> 16U); ++i) {
      out_.add_target(read_label(table));
    }
  }

  template <class Test>
  void jump_if_constant() {
    const Value constant = integer(read());
    out_.emit<op::JumpIfConstant<Test>>(read_label());
    out_.add_whole(constant);
  }

  /// OCaml's operand counts the arguments among the values that are replaced.
  template <std::size_t Count>
  void tail_call(std::int32_t count = Count) {
    out_.emit<op::TailCall<Count>>(read() - count);
    if constexpr (Count == 0) out_.add_operand(count);
  }

  void call_primitive(std::int32_t count) {
    const std::int32_t number = read_below(callees_.size(), "primitive");
    const auto& [primitive, emit_in_line] = callees_[static_cast<std::size_t>(number)];
    if (emit_in_line != nullptr && std::cmp_equal(count, primitive.arity)) {
      return (out_.*emit_in_line)(0);
    }
    if (primitive.code == nullptr || std::cmp_less(count, primitive.arity)) {
      return out_.emit<op::MissingPrimitive>(number);
    }
    out_.emit<op::CallPrimitive>(count);
    out_.add_whole(primitive.code);
  }

  void translate(Opcode opcode);

  std::string_view code_;
  std::size_t global_count_;
  std::vector<std::string> names_;
  std::vector<Callee> callees_;
  Assembler out_;
  /// The next word to read, and the first of its instruction.
  std::size_t next_ = 0;
  Label instruction_{};
};

// clang-format off
void Translator::translate(Opcode opcode) {
  using enum Opcode;
  using op::Bounds;
  switch (opcode) {
    case acc0: case acc1: case acc2: case acc3: case acc4: case acc5: case acc6: case acc7:
      return load<op::Local>(false, opcode - acc0);
    case pushacc1: case pushacc2: case pushacc3: case pushacc4: case pushacc5: case pushacc6:
    case pushacc7:
      return load<op::Local>(true, opcode - pushacc0);
    case acc: case pushacc: return load<op::Local>(opcode == pushacc, read());
    case push: case pushacc0: return out_.emit<op::Push>();
    case pop: return out_.emit<op::Pop>(read());
    case assign: return out_.emit<op::SetLocal>(read());

    case envacc1: case envacc2: case envacc3: case envacc4:
      return load_captured(false, 1 + (opcode - envacc1));
    case pushenvacc1: case pushenvacc2: case pushenvacc3: case pushenvacc4:
      return load_captured(true, 1 + (opcode - pushenvacc1));
    case envacc: case pushenvacc: return load_captured(opcode == pushenvacc, read());
    case offsetclosurem3: case offsetclosure0: case offsetclosure3:
      return load_function(false, 3 * (opcode - offsetclosure0));
    case pushoffsetclosurem3: case pushoffsetclosure0: case pushoffsetclosure3:
      return load_function(true, 3 * (opcode - pushoffsetclosure0));
    case offsetclosure: case pushoffsetclosure:
      return load_function(opcode == pushoffsetclosure, read());

    case const0: case const1: case const2: case const3:
      return load<op::Constant>(false, opcode - const0);
    case pushconst0: case pushconst1: case pushconst2: case pushconst3:
      return load<op::Constant>(true, opcode - pushconst0);
    case constint: case pushconstint: return load<op::Constant>(opcode == pushconstint, read());
    case atom0: case pushatom0: return load_atom(opcode == pushatom0, BlockTag::plain);
    case atom: case pushatom: return load_atom(opcode == pushatom, read_tag());

    case getglobal: case pushgetglobal:
      return load<op::Global>(opcode == pushgetglobal, read_global());
    case getglobalfield: case pushgetglobalfield:
      load<op::Global>(opcode == pushgetglobalfield, read_global());
      return out_.emit<op::Field>(read_field());
    case setglobal: return out_.emit<op::SetGlobal>(read_global());

    case push_retaddr: return out_.emit<op::PushFrame>(read_label());
    case apply: return out_.emit<op::CallWithFrame>(read());
    case apply1: return out_.emit<op::Call<1>>();
    case apply2: return out_.emit<op::Call<2>>();
    case apply3: return out_.emit<op::Call<3>>();
    case appterm: return tail_call<0>(read());
    case appterm1: return tail_call<1>();
    case appterm2: return tail_call<2>();
    case appterm3: return tail_call<3>();
    case return_from: return out_.emit<op::Return>(read());
    case restart: return out_.emit<op::Resume>();
    case grab: return out_.emit<op::TakeArguments>(read());
    case closure: return make_function();
    case closurerec: return make_group();

    case makeblock: return make_block<0>(read());
    case makeblock1: return make_block<1>();
    case makeblock2: return make_block<2>();
    case makeblock3: return make_block<3>();
    case getfield0: case getfield1: case getfield2: case getfield3:
      return out_.emit<op::Field>(opcode - getfield0);
    case getfield: return out_.emit<op::Field>(read_field());
    case setfield0: case setfield1: case setfield2: case setfield3:
      return out_.emit<op::SetField>(opcode - setfield0);
    case setfield: return out_.emit<op::SetField>(read_field());
    case offsetref: return out_.emit<op::Increment>(read());
    case makefloatblock: return out_.emit<op::MakeRealRecord>(read());
    case getfloatfield: return out_.emit<op::RealField>(read());
    case setfloatfield: return out_.emit<op::SetRealField>(read());

    case vectlength: return out_.emit<op::Length>();
    case getvectitem: return out_.emit<op::Element<Bounds::unchecked>>();
    case setvectitem: return out_.emit<op::SetElement<Bounds::unchecked>>();
    case getbyteschar: case getstringchar: return out_.emit<op::Character<Bounds::unchecked>>();
    case setbyteschar: return out_.emit<op::SetCharacter<Bounds::unchecked>>();

    case getmethod: return out_.emit<op::Method>();
    case getdynmet: return out_.emit<op::PublicMethod>();
    case getpubmet:
      load<op::Constant>(true, read());
      read();  // room for a cache
      return out_.emit<op::PublicMethod>();

    case branch: return out_.emit<op::Jump>(read_label());
    case branchif: return out_.emit<op::JumpIf<true>>(read_label());
    case branchifnot: return out_.emit<op::JumpIf<false>>(read_label());
    case switch_on: return jump_table();
    case beq: return jump_if_constant<op::Equal>();
    case bneq: return jump_if_constant<op::Unequal>();
    case bltint: return jump_if_constant<op::Less>();
    case bleint: return jump_if_constant<op::AtMost>();
    case bgtint: return jump_if_constant<op::Greater>();
    case bgeint: return jump_if_constant<op::AtLeast>();
    case bultint: return jump_if_constant<op::UnsignedLess>();
    case bugeint: return jump_if_constant<op::UnsignedAtLeast>();

    case pushtrap: return out_.emit<op::PushHandler>(read_label());
    case poptrap: return out_.emit<op::PopHandler>();
    case raise: case reraise: case raise_notrace: return out_.emit<op::Raise>();
    case check_signals: return out_.emit<op::Poll>();
    case c_call1: case c_call2: case c_call3: case c_call4: case c_call5:
      return call_primitive(1 + (opcode - c_call1));
    case c_calln: return call_primitive(read());
    case stop: return out_.emit<op::Stop>();

    case negint: return out_.emit<op::SubtractFromOperand>(0);
    case boolnot: return out_.emit<op::SubtractFromOperand>(1);
    case offsetint: return out_.emit<op::AddOperand>(read());
    case isint: return out_.emit<op::IsInteger>();
    case addint: return out_.emit<op::Add>();
    case subint: return out_.emit<op::Subtract>();
    case mulint: return out_.emit<op::Multiply>();
    case divint: return out_.emit<op::Quotient>();
    case modint: return out_.emit<op::Remainder>();
    case andint: return out_.emit<op::And>();
    case orint: return out_.emit<op::Or>();
    case xorint: return out_.emit<op::Xor>();
    case lslint: return out_.emit<op::ShiftLeft>();
    case lsrint: return out_.emit<op::ShiftRight>();
    case asrint: return out_.emit<op::ShiftRightSigned>();
    case eq: return out_.emit<op::Compare<op::Equal>>();
    case neq: return out_.emit<op::Compare<op::Unequal>>();
    case ltint: return out_.emit<op::Compare<op::Less>>();
    case leint: return out_.emit<op::Compare<op::AtMost>>();
    case gtint: return out_.emit<op::Compare<op::Greater>>();
    case geint: return out_.emit<op::Compare<op::AtLeast>>();
    case ultint: return out_.emit<op::Compare<op::UnsignedLess>>();
    case ugeint: return out_.emit<op::Compare<op::UnsignedAtLeast>>();

    case event: case breakpoint:
      throw_damaged_code(instruction_, "only a debugger writes this instruction, and not to a file");
  }
  throw_damaged_code(instruction_, absl::StrFormat("%d is no instruction", opcode - acc0));
}
// clang-format on

}  // namespace

Program translate(const Executable& executable, std::size_t global_count) {
  return Translator{executable, global_count}.run();
}

}  // namespace ocamlrun

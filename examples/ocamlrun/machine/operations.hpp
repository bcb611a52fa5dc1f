// Every operation.
#pragma once

#include <type_traits>

#include "machine/control_operations.hpp"
#include "machine/data_operations.hpp"
#include "machine/integer_operations.hpp"
#include "machine/type_lists.hpp"

namespace ocamlrun::op {

using Loads = List<Local, Captured, Self, Constant, Global, Static>;
using Relations =
    List<Equal, Unequal, Less, AtMost, Greater, AtLeast, UnsignedLess, UnsignedAtLeast>;

template <Bounds Mode>
using Subscripts = List<Element<Mode>, SetElement<Mode>, Character<Mode>, SetCharacter<Mode>>;

using Operations =
    Join<Loads, Map<Pushing, Loads>, List<Push, Pop, SetLocal, SetGlobal>,
         List<MakeBlock<0>, MakeBlock<1>, MakeBlock<2>, MakeBlock<3>, Field, SetField, Increment>,
         List<Length, StringLength>, Subscripts<Bounds::unchecked>, Subscripts<Bounds::checked>,
         List<MakeRealRecord, RealField, SetRealField, Method, PublicMethod>,
         List<Add, Subtract, Multiply, Quotient, Remainder, And, Or, Xor, ShiftLeft, ShiftRight,
              ShiftRightSigned, AddOperand, SubtractFromOperand, IsInteger>,
         Map<Compare, Relations>, Map<JumpIfConstant, Relations>,
         List<Jump, JumpIf<true>, JumpIf<false>, Switch, Poll>,
         List<PushFrame, CallWithFrame, Call<1>, Call<2>, Call<3>, TailCall<0>, TailCall<1>,
              TailCall<2>, TailCall<3>, Return, TakeArguments, Resume>,
         List<MakeFunction, MakeRecursiveFunctions, PushHandler, PopHandler, Raise>,
         List<CallPrimitive, MissingPrimitive, Stop>>;

template <class T>
inline constexpr auto id_of = static_cast<OperationId>(position_of<T>(Operations{}));

}  // namespace ocamlrun::op

// The runs of operations that have a handler of their own. Going from one handler to the next costs
// more than most operations do, and these halve how often ocamlc does it.
//
// They are the idioms of ocamlc's code generator. Each takes time to compile, so a family is here
// only if it spares ocamlc.byte some of its jumps, or is the commonest form of an arithmetic one.
#pragma once

#include "machine/operations.hpp"

namespace ocamlrun::op::phrase {

using PushLocal = Pushing<Local>;
using PushCaptured = Pushing<Captured>;
using PushConstant = Pushing<Constant>;
using PushGlobal = Pushing<Global>;

// The first operand of anything is read, and each later one pushes the one before.
using CommonRead = Join<OneOf<Local, Captured, Constant>, Only<Local, Field>>;
using Read = Join<CommonRead, Only<Captured, Field>, Only<Global, Field>>;
using CommonNextRead = Join<OneOf<PushLocal, PushCaptured, PushConstant>, Only<PushLocal, Field>>;
using NextRead = Join<CommonNextRead, Only<PushCaptured, Field>, Only<PushGlobal, Field>>;
using Start = Only<TakeArguments, Local>;

using Operands =
    Join<Read, NextRead, Only<PushGlobal, Field, Field>,
         Product<Join<CommonRead, CommonNextRead>, Join<NextRead, Only<Push>>>,
         Product<OneOf<Local, PushLocal>, Only<PushLocal>, OneOf<PushLocal, PushCaptured>>,
         Product<Only<TakeArguments>, Read>, Product<Start, CommonNextRead>>;

using CommonCallee = Join<OneOf<PushCaptured, Pushing<Self>>, Only<PushGlobal, Field>>;
using Callee =
    Join<CommonCallee, Only<PushLocal>, Only<PushCaptured, Field>, Only<PushGlobal, Field, Field>>;
using ShortCall = OneOf<Call<1>, Call<2>, Call<3>, TailCall<1>, TailCall<2>, TailCall<3>>;

using Calls = Join<Product<Callee, Join<ShortCall, OneOf<CallWithFrame, TailCall<0>>>>,
                   Product<OneOf<Local, PushLocal>, CommonCallee, ShortCall>>;

using Construction = OneOf<MakeBlock<0>, MakeBlock<1>, MakeBlock<2>, MakeBlock<3>>;

using Returns = Product<Join<CommonRead, Construction, OneOf<Add, Subtract, SetField, PopHandler>>,
                        Only<Return>>;

// A pattern tests a value, then binds one field after another.
using Binding = Only<PushLocal, Field>;
using Scrutinee =
    Join<OneOf<Local, Push, PushLocal>, Start, Only<Local, Field, Push>, Only<Field, Push>>;

using Matches =
    Join<Product<Scrutinee, OneOf<JumpIf<false>, Switch>>, Product<Start, Only<Field, Push>>,
         Product<Join<Only<Local, Field>, Only<Field>, Binding>, Binding,
                 Join<Only<>, OneOf<Push, PushLocal>, Binding>>,
         Product<Join<Only<Local>, Start>, Only<JumpIf<false>, Local, Field>,
                 Join<OneOf<Push, PushLocal>, Binding>>>;

using SignedRelations = List<Equal, Unequal, Less, AtMost, Greater, AtLeast>;
using Comparison = Map<List, Map<Compare, SignedRelations>>;

using Tests = Join<
    Product<Comparison, OneOf<JumpIf<false>, JumpIf<true>>>,
    Product<Join<Only<>, Only<Local>, Start>, Only<PushLocal>, Comparison, Only<JumpIf<false>>>,
    Product<OneOf<Local, Push>, Map<List, Map<JumpIfConstant, Relations>>>>;

using Operator = OneOf<Add, Subtract, Multiply, Quotient, Remainder, And, ShiftLeft, ShiftRight>;

using Expressions =
    Join<Product<Only<PushLocal>,
                 Join<Operator, OneOf<Element<Bounds::checked>, Character<Bounds::checked>,
                                      Character<Bounds::unchecked>, SetField, CallPrimitive,
                                      MakeBlock<2>, MakeBlock<3>>>>,
         Product<OneOf<Local, Constant>, Only<PushLocal>, Operator>,
         Product<Only<PushLocal>, OneOf<MakeBlock<2>, MakeBlock<3>>, Only<Return>>,
         Product<OneOf<Local, PushLocal, Push>, Only<AddOperand>>>;

using Joints =
    List<List<Pop, Jump>, List<Push, Pop, Jump>, List<Local, Jump>, List<Local, SetLocal>,
         List<Field, Field>, List<Field, Push>, List<Field, PushLocal>, List<Push, MakeFunction>,
         List<PushHandler, Local>, List<Global, Field, Raise>>;

}  // namespace ocamlrun::op::phrase

namespace ocamlrun::op {

using Phrases = Join<phrase::Operands, phrase::Calls, phrase::Returns, phrase::Matches,
                     phrase::Tests, phrase::Expressions, phrase::Joints>;

}  // namespace ocamlrun::op

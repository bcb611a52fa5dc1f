// The instructions of OCaml 4.13, in the order of their numbers and under OCaml's names.
#pragma once

#include <cstdint>

namespace ocamlrun {

// clang-format off
enum class Opcode : std::int32_t {
  acc0, acc1, acc2, acc3, acc4, acc5, acc6, acc7, acc, push, pushacc0, pushacc1, pushacc2,
  pushacc3, pushacc4, pushacc5, pushacc6, pushacc7, pushacc, pop, assign, envacc1, envacc2,
  envacc3, envacc4, envacc, pushenvacc1, pushenvacc2, pushenvacc3, pushenvacc4, pushenvacc,
  push_retaddr, apply, apply1, apply2, apply3, appterm, appterm1, appterm2, appterm3, return_from,
  restart, grab, closure, closurerec, offsetclosurem3, offsetclosure0, offsetclosure3,
  offsetclosure, pushoffsetclosurem3, pushoffsetclosure0, pushoffsetclosure3, pushoffsetclosure,
  getglobal, pushgetglobal, getglobalfield, pushgetglobalfield, setglobal, atom0, atom, pushatom0,
  pushatom, makeblock, makeblock1, makeblock2, makeblock3, makefloatblock, getfield0, getfield1,
  getfield2, getfield3, getfield, getfloatfield, setfield0, setfield1, setfield2, setfield3,
  setfield, setfloatfield, vectlength, getvectitem, setvectitem, getbyteschar, setbyteschar,
  branch, branchif, branchifnot, switch_on, boolnot, pushtrap, poptrap, raise, check_signals,
  c_call1, c_call2, c_call3, c_call4, c_call5, c_calln, const0, const1, const2, const3, constint,
  pushconst0, pushconst1, pushconst2, pushconst3, pushconstint, negint, addint, subint, mulint,
  divint, modint, andint, orint, xorint, lslint, lsrint, asrint, eq, neq, ltint, leint, gtint,
  geint, offsetint, offsetref, isint, getmethod, beq, bneq, bltint, bleint, bgtint, bgeint,
  ultint, ugeint, bultint, bugeint, getpubmet, getdynmet, stop, event, breakpoint, reraise,
  raise_notrace, getstringchar,
};
// clang-format on

static_assert(static_cast<int>(Opcode::getstringchar) == 148);

}  // namespace ocamlrun

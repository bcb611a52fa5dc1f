#include "builtins.hpp"

#include "sugar.hpp"

namespace lazy {
namespace {

Node both(Position at, Arguments a) {
  return {Form::if_then, at, {a[0], a[1], boolean(at, false)}};
}

Node either(Position at, Arguments a) {
  return {Form::if_then, at, {a[0], boolean(at, true), a[1]}};
}

Node in_sequence(Position at, Arguments a) {
  return {Form::steps, at, {{Form::bind, at, {{Form::wildcard, at}, a[0]}}, a[1]}};
}

Node application(Position /*at*/, Arguments a) { return applied(a[0], {a[1]}); }
Node flipped(Position /*at*/, Arguments a) { return applied(a[0], {a[2], a[1]}); }
Node always(Position at, Arguments /*none*/) { return boolean(at, true); }

}  // namespace

Node boolean(Position at, bool value) {
  Node constructor = from_prelude(at, value ? "True" : "False");
  constructor.form = Form::constructor;
  return constructor;
}

std::span<const Builtin> builtins() {
  using enum Builtin::Kind;
  static const std::vector<Builtin> all{
      {arithmetic, "+", 2, "lazy_add"},
      {arithmetic, "-", 2, "lazy_subtract"},
      {arithmetic, "*", 2, "lazy_multiply"},
      {arithmetic, "quot", 2, "lazy_quot"},
      {arithmetic, "rem", 2, "lazy_rem"},
      {arithmetic, "div", 2, "lazy_div"},
      {arithmetic, "mod", 2, "lazy_mod"},
      {comparison, "==", 2, "lazy_equal"},
      {comparison, "/=", 2, "lazy_unequal"},
      {comparison, "<", 2, "lazy_less"},
      {comparison, "<=", 2, "lazy_at_most"},
      {comparison, ">", 2, "lazy_greater"},
      {comparison, ">=", 2, "lazy_at_least"},
      {macro, "&&", 2, "", both},
      {macro, "||", 2, "", either},
      {macro, "seq", 2, "", in_sequence},
      {macro, "$", 2, "", application},
      {macro, "flip", 3, "", flipped},
      {macro, "otherwise", 0, "", always},
      {primitive, "kindOf", 1, "lazy_kind_of"},
      {primitive, "fieldsOf", 1, "lazy_fields_of"},
      {primitive, "sameHead", 2, "lazy_same_head"},
      {primitive, "showInteger", 1, "lazy_show_integer"},
      {primitive, "readEvaluated", 1, "lazy_read_integer"},
      {primitive, "errorEvaluated", 1, "lazy_error"},
      {primitive, "putChar", 2, "lazy_put_char"},
      {primitive, "getArgs", 1, "lazy_get_args"},
      {primitive, "fork", 2, "lazy_fork"},
      {primitive, "yield", 1, "lazy_yield"},
      {primitive, "newChannel", 1, "lazy_new_channel"},
      {primitive, "send", 3, "lazy_send"},
      {primitive, "receive", 2, "lazy_receive"},
  };
  return all;
}

}  // namespace lazy

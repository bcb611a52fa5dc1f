#include "names.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "sugar.hpp"

namespace lazy {

Names::Names(Program& program) : program_{program} {
  for (const Builtin& builtin : builtins()) define(builtin.name, &builtin);

  // runtime/data.h declares these.
  define(":", &runtime_constructors_.emplace_back(Constructor{"cons_0", 0, {false, false}}));
  const auto define_nullary = [&](const char* name, const char* type, const char* c) {
    const Atom& value =
        program_.atoms.emplace_back(Atom{Atom::Storage::constant, c, /*is_evaluated=*/true});
    define(name, &runtime_constructors_.emplace_back(Constructor{type, 0, {}, &value}));
  };
  define_nullary("[]", "nil_0", "lazy_nil");
  define_nullary("(0)", "unit_0", "lazy_unit");
  define_nullary("False", "False_0", "lazy_false");
  define_nullary("True", "True_0", "lazy_true");
}

void Names::define_data(const Node& data) {
  // The index is 16 bits of the constructor's table.
  if (data.children.size() > UINT16_MAX) {
    throw SourceError{data.at, "a type has at most ", UINT16_MAX, " constructors"};
  }
  std::size_t index = 0;
  for (const Node& constructor : data.children) {
    Strictness fields;
    for (const Node& field : constructor.children) fields.push_back(field.form == Form::strict);
    define(constructor.text, add_constructor(constructor.at, constructor.text, index++, fields));
  }
}

const Constructor* Names::add_constructor(Position at, const std::string& name, std::size_t index,
                                          Strictness fields) {
  if (fields.size() > max_values) {
    throw SourceError{at, "a constructor or a tuple has at most ", max_values, " fields"};
  }
  Constructor& added =
      program_.constructors.emplace_back(Constructor{c_name(name), index, std::move(fields)});
  if (added.fields.empty()) {
    added.only_value = fresh(name, Atom::Storage::constant);
    program_.statics.emplace(added.only_value,
                             Statement{Op::construct, at, {added.only_value}, added.c});
  }
  return &added;
}

void Names::define_foreign(const Node& foreign) {
  if (foreign.text.find('\'') != std::string::npos) {
    throw SourceError{foreign.at, foreign.text, " is not a name in C"};
  }
  ForeignFunction function{c_name(foreign.text), foreign.text, foreign.children.front().text, {}};
  for (const Node& type : foreign.children) {
    const bool is_result = &type == &foreign.children.front();
    if (type.text != "int" && type.text != "long" && !(is_result && type.text == "void")) {
      throw SourceError{type.at, "a C function takes int or long, and gives either or void"};
    }
    if (!is_result) function.parameters.push_back(type.text);
  }
  // It is an action, so it has one more parameter.
  define(foreign.text,
         &foreign_primitives_.emplace_back(Builtin{Builtin::Kind::primitive, foreign.text,
                                                   function.parameters.size() + 1, function.c}));
  program_.foreign_functions.push_back(std::move(function));
}

Meaning Names::find(const Node& name) {
  absl::string_view text = name.text;
  if (absl::ConsumePrefix(&text, prelude_prefix)) return scopes_.front().at(text);
  const auto innermost = std::find_if(scopes_.rbegin(), scopes_.rend(),
                                      [&](const auto& scope) { return scope.contains(text); });
  if (innermost != scopes_.rend()) return innermost->at(text);
  if (!name.text.starts_with('(')) throw SourceError{name.at, name.text, " is not defined"};
  const Strictness fields(std::stoul(name.text.substr(1)));
  return scopes_.front()[name.text] = add_constructor(name.at, "tuple", 0, fields);
}

Atom* Names::fresh(const std::string& hint, Atom::Storage storage) {
  return &program_.atoms.emplace_back(
      Atom{storage, c_name(hint), /*is_evaluated=*/storage == Atom::Storage::constant});
}

const Atom* Names::immediate(std::int64_t n) {
  return &program_.atoms.emplace_back(Atom{.storage = Atom::Storage::constant,
                                           .c = absl::StrCat("thk_integer(", n, ")"),
                                           .is_evaluated = true,
                                           .is_integer = true});
}

Node Names::variable_for(Position at, const Atom* atom) {
  scopes_.front()["#" + atom->c] = atom;
  return named(at, "#" + atom->c);
}

// The number keeps it apart from every other name, C's own included. lazy_name_of() undoes this.
std::string Names::c_name(const std::string& name) {
  const bool is_word = absl::ascii_isalpha(static_cast<unsigned char>(name.front()));
  const std::string word = is_word ? name.substr(0, name.find('#')) : "op";
  return absl::StrCat(absl::StrReplaceAll(word, {{"_", "_u"}, {"'", "_q"}}), "_", ++count_);
}

void check_distinct(const Node& declarations) {
  absl::flat_hash_set<std::string> seen;
  const auto check = [&](const Node& each) {
    if (!seen.insert(each.text).second) throw SourceError{each.at, each.text, " is defined twice"};
  };
  for (const Node& each : declarations.children) {
    if (each.form == Form::definition || each.form == Form::foreign) check(each);
    if (each.form == Form::data) std::for_each(each.children.begin(), each.children.end(), check);
  }
}

}  // namespace lazy

#include "c_file.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <thunkery/abi.h>

namespace lazy {

using absl::SubstituteAndAppend;

std::string joined(const Atoms& atoms, const std::string& prefix) {
  return absl::StrJoin(atoms, ", ", [&](std::string* text, const Atom* atom) {
    absl::StrAppend(text, prefix, atom->c);
  });
}

std::string listed(const Atoms& atoms, const std::string& prefix) {
  return atoms.empty() ? "" : ", " + joined(atoms, prefix);
}

std::string string_literal(const std::string& bytes) {
  // Two question marks could start a trigraph.
  return absl::StrCat("\"", absl::StrReplaceAll(absl::CEscape(bytes), {{"?", "\\?"}}), "\"");
}

std::string type_of(const Atom* closure) { return closure->c + "_code"; }
std::string body_of(const Atom* closure) { return closure->c + "_body"; }

void CFile::add_struct(const std::string& type, const std::string& fields) {
  SubstituteAndAppend(
      &declarations_,
      fields.empty() ? "THK_NO_FIELDS($0);\n" : "typedef struct { thk_value $1; } $0;\n", type,
      fields);
}

void CFile::add_constructor(const Constructor& constructor) {
  std::string fields;
  for (std::size_t i = 0; i < constructor.fields.size(); ++i) absl::StrAppend(&fields, ", f", i);
  add_struct(constructor.c, fields.empty() ? "" : fields.substr(2));
  SubstituteAndAppend(&declarations_, "THK_CONSTRUCTOR($0, $1$2);\nTHK_TABLE($0);\n", constructor.c,
                      constructor.index, fields);
}

// No value of the heap is held between thk_leave() and thk_reenter(), when others may collect.
void CFile::add_foreign_function(const ForeignFunction& function) {
  std::string parameters;
  std::string conversions;
  std::vector<std::string> arguments;
  for (const std::string& type : function.parameters) {
    SubstituteAndAppend(&parameters, "thk_value v$0, ", arguments.size());
    SubstituteAndAppend(&conversions, "  const $1 c$0 = ($1)lazy_to_c(v$0, $2_MIN, $2_MAX);\n",
                        arguments.size(), type, absl::AsciiStrToUpper(type));
    arguments.push_back(absl::StrCat("c", arguments.size()));
  }
  const bool gives = function.result != "void";
  // The label keeps this declaration from clashing with that of a header.
  SubstituteAndAppend(&declarations_, "extern $0 $1_foreign($2) __asm__($3);\n", function.result,
                      function.c,
                      arguments.empty() ? "void" : absl::StrJoin(function.parameters, ", "),
                      string_literal(function.symbol));
  SubstituteAndAppend(&entries_, R"(
static inline thk_step $0(thk_mutator* m, $1thk_value go) {
$2  thk_leave(m);
  $3$0_foreign($4);
  thk_reenter(m);
  return thk_return(m, $5);
}
)",
                      function.c, parameters, conversions, gives ? "const long result = " : "",
                      absl::StrJoin(arguments, ", "),
                      gives ? "thk_big_from_int64(m, result)" : "lazy_unit");
}

// THK_STATIC of a thunk is a CAF.
void CFile::add_static(const Statement& closure) {
  const Atom* atom = closure.results.front();
  SubstituteAndAppend(&declarations_, "static thk_value $0;\n", atom->c);
  if (closure.op == Op::string) {
    SubstituteAndAppend(&statics_, "  $0 = lazy_static_string($1, $2);\n", atom->c,
                        string_literal(closure.text), closure.text.size());
  } else {
    SubstituteAndAppend(&statics_, "  $0 = THK_STATIC($1);\n", atom->c,
                        closure.op == Op::construct ? closure.text : type_of(atom));
  }
}

void CFile::add_function(const Atom* self, const Atoms& parameters, const Atoms& fields,
                         const AtomSet& needs) {
  const std::string type = type_of(self);
  add_struct(type, joined(fields));
  SubstituteAndAppend(&declarations_, "THK_FUNCTION($0, $1$2);\n", type, parameters.size(),
                      listed(fields));
  std::string arguments = self->storage == Atom::Storage::local ? ", self" : "";
  for (std::size_t i = 0; i < parameters.size(); ++i)
    SubstituteAndAppend(&arguments, ", given[$0]", i);
  SubstituteAndAppend(&entries_, R"(
THK_ENTRY($0, m, self) {
  const thk_value* given = thk_pop_arguments(m, $1);
  return $2(m$3);
}
)",
                      type, parameters.size(), body_of(self), arguments);
  add_srt(type, needs);
}

void CFile::add_thunk(const Atom* self, const Atoms& fields, const AtomSet& needs) {
  const std::string type = type_of(self);
  add_struct(type, joined(fields));
  SubstituteAndAppend(&declarations_, "THK_THUNK($0$1);\n", type, listed(fields));
  SubstituteAndAppend(&entries_, "\nTHK_THUNK_ENTRY($0, m, self) {\n  return $1(m$2);\n}\n", type,
                      body_of(self), listed(fields, "self."));
  add_srt(type, needs);
}

void CFile::add_frame(const std::string& type, const std::string& body, const Atoms& fields,
                      const AtomSet& needs) {
  add_struct(type, joined(fields));
  SubstituteAndAppend(&declarations_, "THK_FRAME($0$1);\n", type, listed(fields));
  SubstituteAndAppend(&entries_, R"(
THK_ENTRY($0, m, value) {
  $1THK_POP(m, $0);
  return $2(m$3, value);
}
)",
                      type, fields.empty() ? "" : "const " + type + " frame = ", body,
                      listed(fields, "frame."));
  add_srt(type, needs);
}

// A static function's SRT is found from its closure. A local one is called after its closure has
// died, so its code is named too.
void CFile::add_srt(const std::string& type, const AtomSet& needs) {
  std::string statics;
  std::string other_code;
  for (const Atom* atom : needs) {
    if (atom->storage == Atom::Storage::global) {
      SubstituteAndAppend(&statics, "&$0, ", atom->c);
    } else if (!atom->parameters.empty()) {
      SubstituteAndAppend(&other_code, "THK_CODE($0), ", type_of(atom));
    }
  }
  if (statics.empty() && other_code.empty()) return;
  SubstituteAndAppend(&srts_, "  {THK_CODE($0), LAZY_STATICS($1NULL), LAZY_CODE($2NULL)},\n", type,
                      statics, other_code);
}

void CFile::open(const std::string& name, const Atoms& parameters) {
  const std::string head = absl::Substitute("static thk_step $0(thk_mutator* m$1)", name,
                                            listed(parameters, "thk_value "));
  absl::StrAppend(&declarations_, head, ";\n");
  line("\n$0 {", head);
}

// The fingerprint is this compiler's, since it has chosen which literals are immediates.
std::string CFile::text(const Atom* main) const {
  return absl::Substitute(R"(// Generated by thunkery-lazy.
#include "lazy.h"

$0$1$2
static thk_value make_statics(void) {
$3  return $4;
}

static const lazy_srt srts[] = {
$5  {NULL, NULL, NULL}};

int main(int argc, char** argv) {
  const lazy_program program = {$6, make_statics, srts};
  return lazy_main(&program, argc, argv);
}
)",
                          declarations_, entries_, code_, statics_, main->c, srts_,
                          string_literal(THK_ABI_FINGERPRINT));
}

}  // namespace lazy

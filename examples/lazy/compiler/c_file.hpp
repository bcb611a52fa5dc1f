// The C file being written: the declarations of types and their entry code, SRTs and start-up.
#pragma once

#include <absl/strings/substitute.h>

#include "core.hpp"

namespace lazy {

/// "a, b". Then ", a, b", for after a first argument. Each name may follow a prefix.
std::string joined(const Atoms& atoms, const std::string& prefix = "");
std::string listed(const Atoms& atoms, const std::string& prefix = "");

std::string string_literal(const std::string& bytes);

/// The C type of the closure of a function or a thunk, and the C function that is its body.
std::string type_of(const Atom* closure);
std::string body_of(const Atom* closure);

class CFile {
 public:
  /// Appends code, as absl::Substitute() would.
  template <class... Arguments>
  void line(const char* format, const Arguments&... arguments) {
    absl::SubstituteAndAppend(&code_, format, arguments...);
    code_ += '\n';
  }

  void add_constructor(const Constructor& constructor);
  void add_foreign_function(const ForeignFunction& function);
  void add_static(const Statement& closure);

  // Each declares a type, and defines entry code that hands its fields to the C function `body`.
  // `needs` is all that this may use.
  void add_function(const Atom* self, const Atoms& parameters, const Atoms& fields,
                    const AtomSet& needs);
  void add_thunk(const Atom* self, const Atoms& fields, const AtomSet& needs);
  void add_frame(const std::string& type, const std::string& body, const Atoms& fields,
                 const AtomSet& needs);

  /// Starts the definition of a C function that gives a step.
  void open(const std::string& name, const Atoms& parameters);

  [[nodiscard]] std::string text(const Atom* main) const;

 private:
  void add_struct(const std::string& type, const std::string& fields);
  void add_srt(const std::string& type, const AtomSet& needs);

  std::string declarations_;
  std::string entries_;
  std::string code_;
  std::string statics_;
  std::string srts_;
};

}  // namespace lazy

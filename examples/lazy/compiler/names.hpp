// What each name of the source means, and what each thing is called in C.
#pragma once

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_map.h>

#include <variant>

#include "builtins.hpp"
#include "core.hpp"

namespace lazy {

using Meaning = std::variant<const Atom*, const Constructor*, const Builtin*>;

class Names {
 public:
  /// The outermost scope starts with what is built in, and the prelude adds to it.
  explicit Names(Program& program);

  [[nodiscard]] auto open_scope() {
    scopes_.emplace_back();
    return absl::Cleanup{[this] { scopes_.pop_back(); }};
  }

  void define(const std::string& name, Meaning meaning) { scopes_.back()[name] = meaning; }
  void define_data(const Node& data);
  void define_foreign(const Node& foreign);

  [[nodiscard]] bool is_in_this_scope(const std::string& name) const {
    return scopes_.back().contains(name);
  }
  /// Requires a variable or a constructor.
  Meaning find(const Node& name);

  /// An atom with a C name of its own, that no name of the source means yet.
  Atom* fresh(const std::string& hint, Atom::Storage storage = Atom::Storage::local);
  const Atom* immediate(std::int64_t n);
  /// Lets new syntax mention an atom.
  Node variable_for(Position at, const Atom* atom);

 private:
  std::string c_name(const std::string& name);
  const Constructor* add_constructor(Position at, const std::string& name, std::size_t index,
                                     Strictness fields);

  Program& program_;
  std::vector<absl::flat_hash_map<std::string, Meaning>> scopes_{1};
  std::deque<Constructor> runtime_constructors_;
  std::deque<Builtin> foreign_primitives_;
  int count_ = 0;
};

/// It is an error if two of these declarations define the same name.
void check_distinct(const Node& declarations);

}  // namespace lazy

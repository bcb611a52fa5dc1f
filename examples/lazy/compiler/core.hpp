// The core language, in which each statement is one thing that the machine does.
//
//   length [] = 0                      force xs
//   length (_ : r) = 1 + length r      attempt { match xs nil; give 0 }
//                                      attempt { _, r = match xs cons
//                                                n = bind { call length r }
//                                                s = compute add 1 n
//                                                give s }
//                                      no_match
#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "source.hpp"

namespace lazy {

/// The most values that a closure, a frame or a list of kept variables can hold.
constexpr std::size_t max_values = 30;

/// For each parameter or field, whether it is certain to be evaluated.
using Strictness = std::vector<bool>;

/// A variable or a literal.
struct Atom {
  /// A global is a static closure that may lead to a CAF. A constant cannot.
  enum class Storage { local, global, constant };

  Storage storage;
  /// Its expression in C.
  std::string c;
  bool is_evaluated = false;
  bool is_integer = false;
  /// Empty unless it is known to be a function.
  Strictness parameters{};
};

using Atoms = std::vector<const Atom*>;

struct ByName {
  bool operator()(const Atom* a, const Atom* b) const { return a->c < b->c; }
};
using AtomSet = std::set<const Atom*, ByName>;

/// Each comment gives the results, the text in capitals, the operands and the block.
enum class Op {
  force,     // value = atom: the two are the same if that is a local
  bind,      // value = { block }, or first SHORTCUT(operands...) if there is one
  compute,   // value = OPERATION(a, b)
  allocate,  // { closures, which may point to each other }
  attempt,   // { block }: if that fails, goes on with the next statement

  // These may fail.
  match,  // fields... = CONSTRUCTOR(value)
  test,   // PREDICATE(values...)

  // One of these ends each block.
  give,       // atom
  call,       // function, arguments...
  primitive,  // FUNCTION(values...)
  no_match,   //

  // Closures.
  function,   // itself, parameters... = { block }
  thunk,      // itself = { block }
  construct,  // itself = CONSTRUCTOR(fields...)
  select,     // itself = FIELD(tuple)
  string,     // itself = BYTES: always static
};

struct Statement {
  Op op;
  Position at;
  Atoms results{};
  std::string text{};
  Atoms operands{};
  std::vector<Statement> block{};
  /// The locals and globals that are live before it. For a closure, those that are free in it.
  AtomSet needs{};
};

using Block = std::vector<Statement>;

struct Constructor {
  std::string c;
  std::size_t index;
  Strictness fields;
  /// The static closure of one that has no fields.
  const Atom* only_value = nullptr;
};

struct ForeignFunction {
  /// The name of the primitive that calls it.
  std::string c;
  std::string symbol;
  std::string result;
  std::vector<std::string> parameters;
};

struct Program {
  std::deque<Atom> atoms;
  std::deque<Constructor> constructors;
  std::vector<ForeignFunction> foreign_functions;
  std::map<const Atom*, Statement, ByName> statics;
  const Atom* main = nullptr;
};

}  // namespace lazy

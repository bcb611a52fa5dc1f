#include "liveness.hpp"

#include <span>

namespace lazy {
namespace {

void add(AtomSet& live, const auto& atoms) {
  for (const Atom* atom : atoms) {
    if (atom->storage != Atom::Storage::constant) live.insert(atom);
  }
}

void remove(AtomSet& live, std::span<const Atom* const> atoms) {
  for (const Atom* atom : atoms) live.erase(atom);
}

AtomSet needs_of(Block& block, const AtomSet& after_failure) {
  AtomSet live;
  for (std::size_t left = block.size(); left > 0; --left) {
    Statement& statement = block[left - 1];
    remove(live, statement.results);
    add(live, statement.operands);
    if (statement.op == Op::attempt) live = needs_of(statement.block, live);
    if (statement.op == Op::bind) add(live, needs_of(statement.block, {}));
    if (statement.op == Op::match || statement.op == Op::test) add(live, after_failure);
    if (statement.op == Op::allocate) {
      for (Statement& closure : statement.block) {
        find_needs(closure);
        add(live, closure.needs);
      }
      for (const Statement& closure : statement.block) live.erase(closure.results.front());
    }
    statement.needs = live;
  }
  return live;
}

}  // namespace

void find_needs(Statement& closure) {
  closure.needs = needs_of(closure.block, {});
  add(closure.needs, closure.operands);
  // A function is given itself, so only a thunk has to point to itself.
  if (closure.op == Op::function) remove(closure.needs, closure.results);
}

}  // namespace lazy

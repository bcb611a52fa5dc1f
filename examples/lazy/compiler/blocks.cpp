#include "blocks.hpp"

#include <absl/algorithm/container.h>

namespace lazy {
namespace {

void hoist(Block& block, Block& inner, Block::iterator end) {
  std::for_each(inner.begin(), end, [&](Statement& each) { append(block, std::move(each)); });
  inner.erase(inner.begin(), end);
}

}  // namespace

void append(Block& block, Statement statement) {
  if (statement.op == Op::allocate && !block.empty() && block.back().op == Op::allocate &&
      block.back().block.size() + statement.block.size() <= max_closures) {
    absl::c_move(statement.block, std::back_inserter(block.back().block));
  } else {
    block.push_back(std::move(statement));
  }
}

void allocate(Block& block, Block closures) {
  const Position at = closures.front().at;
  if (closures.size() > max_closures) {
    throw SourceError{at, "more than ", max_closures, " local definitions depend on later ones"};
  }
  append(block, {.op = Op::allocate, .at = at, .block = std::move(closures)});
}

bool attempt(Block& block, Block inner) {
  // What one clause has evaluated before its first test, the later clauses need not.
  hoist(block, inner, absl::c_find_if(inner, [](const Statement& each) {
          return each.op == Op::match || each.op == Op::test;
        }));
  if (inner.empty()) return false;
  const Position at = inner.front().at;
  block.push_back({.op = Op::attempt, .at = at, .block = std::move(inner)});
  return true;
}

void hoist_straight_part(Block& block, Block& inner) {
  hoist(block, inner, std::find_if(inner.begin(), inner.end() - 1, [](const Statement& each) {
          return each.op == Op::attempt;
        }));
}

bool only_allocates(const Block& block) {
  return block.back().op == Op::give &&
         std::all_of(block.begin(), block.end() - 1,
                     [](const Statement& each) { return each.op == Op::allocate; });
}

}  // namespace lazy

#include "lower.hpp"

#include <absl/algorithm/container.h>

#include "blocks.hpp"
#include "dependencies.hpp"
#include "lowering.hpp"
#include "sugar.hpp"

namespace lazy {

void Lowering::files(const Node& prelude, const Node& source) {
  top_level(prelude);
  const auto scope = names_.open_scope();
  top_level(source);
  if (!names_.is_in_this_scope("main")) throw SourceError{source.at, "main is not defined"};
  const Node main = named(source.at, "main");
  program_.main = add_static(declare("start", main, Storage::global), main);
}

void Lowering::top_level(const Node& file) {
  check_distinct(file);
  std::vector<std::pair<const Atom*, const Node*>> globals;
  for (const Node& each : file.children) {
    if (each.form == Form::strict) throw SourceError{each.at, "a global cannot be strict"};
    if (each.form == Form::data) names_.define_data(each);
    if (each.form == Form::foreign) names_.define_foreign(each);
    if (each.form != Form::definition) continue;
    const Node& value = each.children.front();
    if (const Atom* constant = small_integer(value)) {
      names_.define(each.text, constant);
    } else {
      globals.emplace_back(declare(each.text, value, Storage::global), &each);
      names_.define(each.text, globals.back().first);
    }
  }
  for (const auto& [atom, definition] : globals) {
    global_name_ = definition->text;
    add_static(atom, definition->children.front());
  }
}

std::string Lowering::place_of(const Node& node) const {
  return global_name_ + "AtLine" + std::to_string(node.at.line);
}

void Lowering::local_definitions(const Node& declarations, Block& block) {
  check_distinct(declarations);
  const auto is_strict = [&](const Node& definition) {
    return absl::c_any_of(declarations.children, [&](const Node& each) {
      return each.form == Form::strict && each.children.front().text == definition.text;
    });
  };
  for (const auto& [definitions, is_recursive] : groups_of(declarations)) {
    const Node& first = *definitions.front();
    const Node& value = first.children.front();
    if (!is_recursive && value.form != Form::lambda) {
      names_.define(first.text, operand(value, is_strict(first), block));
      continue;
    }
    Atoms atoms;
    for (const Node* each : definitions) {
      atoms.push_back(declare(each->text, each->children.front(), Storage::local));
      names_.define(each->text, atoms.back());
    }
    Block closures;
    for (const Node* each : definitions) {
      closures.push_back(closure(atoms[closures.size()], each->children.front()));
    }
    allocate(block, std::move(closures));
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      if (is_strict(*definitions[i])) force(definitions[i]->at, atoms[i], block);
    }
  }
}

const Atom* Lowering::declare(const std::string& name, const Node& value, Storage storage) {
  Atom* atom = names_.fresh(name, storage);
  atom->is_evaluated = value.form == Form::lambda;
  if (value.form == Form::lambda) atom->parameters = strictness_of(value.children.front());
  return atom;
}

const Atom* Lowering::add_static(const Atom* atom, const Node& value) {
  program_.statics.emplace(atom, closure(atom, value));
  return atom;
}

Statement Lowering::closure(const Atom* atom, const Node& value) {
  if (value.form == Form::select && atom->storage == Storage::local) {
    const Atom* tuple = std::get<const Atom*>(names_.find(value.children.front()));
    return {Op::select, value.at, {atom}, value.children.back().text, {tuple}};
  }
  if (value.form != Form::lambda) {
    return {.op = Op::thunk, .at = value.at, .results = {atom}, .block = total(value)};
  }
  Atoms parameters;
  for (std::size_t i = 0; i < atom->parameters.size(); ++i) {
    const Node& pattern = value.children.front().children[i];
    parameters.push_back(names_.fresh(pattern.form == Form::variable ? pattern.text : "given"));
  }
  Statement function{Op::function, value.at, {atom}};
  absl::c_copy(parameters, std::back_inserter(function.results));
  clauses(value.at, value.children, parameters, function.block);
  return function;
}

Block Lowering::total(const Node& node) {
  Block inner;
  result(node, inner);
  Block block;
  if (attempt(block, std::move(inner))) block.push_back({Op::no_match, node.at});
  return block;
}

const Atom* Lowering::delayed(const Node& node, Block& block) {
  Block inner = total(node);
  if (only_allocates(inner)) {
    hoist_straight_part(block, inner);
    return inner.back().operands.front();
  }
  const Atom* thunk = names_.fresh(place_of(node));
  return allocated({Op::thunk, node.at, {thunk}, "", {}, std::move(inner)}, block);
}

const Atom* Lowering::computed(const Node& node, Block& block) {
  Block inner = total(node);
  hoist_straight_part(block, inner);
  if (inner.front().op == Op::give) return inner.front().operands.front();
  const Atom* value = fresh_value();
  block.push_back({Op::bind, node.at, {value}, "", {}, std::move(inner)});
  return value;
}

const Atom* Lowering::evaluated(const Node& node, Block& block) {
  return force(node.at, computed(node, block), block);
}

const Atom* Lowering::operand(const Node& node, bool is_strict, Block& block) {
  return is_strict ? evaluated(node, block) : delayed(node, block);
}

const Atom* Lowering::force(Position at, const Atom* atom, Block& block) {
  if (atom->is_evaluated) return atom;
  const Atom* value = atom->storage == Storage::local ? atom : fresh_value();
  block.push_back({Op::force, at, {value}, "", {atom}});
  return value;
}

Atom* Lowering::fresh_value() {
  Atom* value = names_.fresh("value");
  value->is_evaluated = true;
  return value;
}

const Atom* Lowering::allocated(Statement closure, Block& block) {
  const Atom* atom = closure.results.front();
  Block alone;
  alone.push_back(std::move(closure));
  allocate(block, std::move(alone));
  return atom;
}

Program lower(const Node& prelude, const Node& source) {
  Program program;
  Lowering{program}.files(prelude, source);
  return program;
}

}  // namespace lazy

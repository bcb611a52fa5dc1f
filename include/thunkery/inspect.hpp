// Looking into a heap. None of this forces a thunk, or faults on a corrupt closure.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "thunkery/heap.hpp"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Such as `Cons{raw 1, Cons{raw 2, 0}}`. Closures more than `depth` away are only named, as are
/// all after the first thousand. Long arrays are cut short.
std::string show(Value value, std::size_t depth = 3);

/// The same closures as a graph in Graphviz's language.
std::string to_graphviz(Value value, std::size_t depth = 3);

/// What keeps `value` alive: a root's name, then each closure on a shortest path from there. The
/// middle of a long path is left out. Empty if nothing does. It stops other threads as verify()
/// does.
std::vector<std::string> retaining_path(Heap& heap, Value value);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

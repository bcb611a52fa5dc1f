// What keeps a closure alive.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "closures/process/side_memory.hpp"
#include "verify/closure_index.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// A breadth-first search from the roots, which goes only as far as it has been asked about. It
/// follows no pointer that the index does not vouch for.
class PathFinder {
 public:
  /// `ignored` is a root that does not count, or null.
  PathFinder(const gc::HeapCore& heap, const ClosureIndex& index, const Value* ignored = nullptr);

  /// Empty if the closure or frame is unreachable.
  std::vector<std::string> path_to(Address address);

 private:
  struct Edge {
    /// Null for a root, whose name is then `roots_[index]`.
    const Closure* from;
    /// A field of `from`, or one of these.
    std::size_t index;

    static constexpr std::size_t frames = SIZE_MAX;
    static constexpr std::size_t ephemeron_value = SIZE_MAX - 1;
    static constexpr std::size_t caf_value = SIZE_MAX - 2;
    static constexpr std::size_t srt = SIZE_MAX - 3;
  };

  Edge root(std::string name);
  void reach(Value value, Edge edge);
  void reach(const Closure& closure, Edge edge);
  void reach_frames(const void* stack, Edge edge);
  void reach_srt(Code* code, Edge edge);
  /// False if that leads to nothing new.
  bool reach_ambiguous_roots();
  void expand(const Closure& closure);
  [[nodiscard]] std::string text_of(Edge edge) const;

  const gc::HeapCore& heap_;
  const ClosureIndex& index_;
  std::vector<std::string> roots_;
  SideMap<Address, Edge> reached_;
  std::deque<const Closure*> pending_;
  SideSet<const void*> unvisited_stacks_;
  SideSet<Code*> visited_code_;
  /// Ephemerons that have been reached before their keys.
  SideMap<Address, std::vector<const Closure*>> waiting_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

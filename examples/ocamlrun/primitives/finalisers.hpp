// Gc.finalise. The heap reports dead values in no set order, while OCaml promises the reverse of
// the order in which they were registered. So the heap's finalizers only queue OCaml's.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "values/blocks.hpp"

namespace ocamlrun {

class Runtime;

class Finalisers {
 public:
  /// What the function is applied to.
  enum class Given : bool { the_value, nothing };

  /// The function that the heap is given.
  struct Watcher;

  explicit Finalisers(Runtime& runtime) : runtime_{runtime} {}

  void add(Rooted function, Rooted value, Given given);
  /// Does nothing inside a finaliser, until that has called release().
  void run_due();
  void release() { is_running_ = false; }

 private:
  struct Call {
    thunkery::Handle<> function;
    thunkery::Handle<> argument;
  };

  Runtime& runtime_;
  std::int64_t registered_ = 0;
  /// Counts the times that the queue has been looked at, to keep apart what died in between.
  std::int64_t batch_ = 0;
  /// By batch, and then by the negated number of the registration.
  std::map<std::pair<std::int64_t, std::int64_t>, Call> due_;
  bool is_running_ = false;
};

}  // namespace ocamlrun

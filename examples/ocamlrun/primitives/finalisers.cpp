#include "primitives/finalisers.hpp"

#include <absl/cleanup/cleanup.h>

#include "errors.hpp"
#include "machine/interpreter.hpp"
#include "runtime.hpp"

namespace ocamlrun {

struct Finalisers::Watcher : thunkery::Function<1> {
  Value function;
  Finalisers* owner;
  std::int64_t registration;
  Given given;

  Value call(Mutator& mutator, Value dead) const {
    thunkery::Heap& heap = mutator.heap();
    owner->due_.emplace(std::pair{owner->batch_, -registration},
                        Call{thunkery::Handle<>{heap, function},
                             thunkery::Handle<>{heap, given == Given::the_value ? dead : unit}});
    return unit;
  }
  static thunkery::Code entry;
};
THUNKERY_FUNCTION(Finalisers::Watcher)

void Finalisers::add(Rooted function, Rooted value, Given given) {
  // OCaml's own runtime may copy or drop such blocks unseen.
  if (value.is_immediate() || size_of(value) == 0 || tag_of(value) == BlockTag::real ||
      tag_of(value) == BlockTag::lazy || tag_of(value) == BlockTag::forward) {
    throw_invalid_argument("Gc.finalise");
  }
  const Value watcher =
      thunkery::make<Watcher>(runtime_.mutator, function, this, registered_++, given);
  add_finalizer(runtime_.mutator, value, watcher);
}

void Finalisers::run_due() {
  ++batch_;
  while (!is_running_ && !due_.empty()) {
    const auto next = due_.extract(due_.begin());
    is_running_ = true;
    const absl::Cleanup finish = [&] {
      is_running_ = false;
      // If this one raises, the others run at the next check.
      if (!due_.empty()) runtime_.mutator.interrupt();
    };
    call_function(runtime_, next.mapped().function, next.mapped().argument);
  }
}

}  // namespace ocamlrun

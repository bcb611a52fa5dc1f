#include "verify/roots.hpp"

#include "gc/mutator/mutator_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

using Visit = absl::FunctionRef<void(const Owner&, const Value&, Seen)>;

class Numbering final : public RootVisitor {
 public:
  Numbering(std::string_view name, Visit visit, Seen seen = Seen::always)
      : owner_{.root = name}, visit_{visit}, seen_{seen} {}
  using RootVisitor::operator();
  void operator()(std::span<Value> roots) override {
    for (const Value& root : roots) {
      if (root.is_pointer()) visit_(owner_, root, seen_);
      ++owner_.root_index;
    }
  }

 private:
  Owner owner_;
  Visit visit_;
  Seen seen_;
};

}  // namespace

void for_each_root(const gc::HeapCore& heap, Visit visit) {
  for (const ExternalRoots* roots : heap.external_roots) {
    Numbering external{roots->name(), visit};
    roots->visit(external);
  }
  Numbering handles{"handles and stable pointers", visit, Seen::if_remembered};
  for (const gc::Block& block : heap.handles.blocks()) handles(gc::HandleTable::slots_of(block));
  Numbering raised{"the values of C++ exceptions", visit};
  heap.raised.for_each(raised);
  Numbering kept{"the values kept by the current call", visit};
  heap.world.for_each([&](gc::MutatorCore& mutator) { mutator.visit_kept(kept); });
  Numbering inputs_of_steps{"the inputs of a running step", visit};
  heap.world.for_each([&](gc::MutatorCore& mutator) {
    mutator.machine().for_each_step_inputs([&](gc::StepInputs& inputs) {
      inputs.make_roots();
      inputs.for_each_root([&](Value root) {
        // The tag that keeps a thunk whole in a collection is no mistake.
        if (inputs.are_of_a_thunk() && root == inputs.thunk()) root = inputs.thunk();
        inputs_of_steps(root);
      });
    });
  });
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

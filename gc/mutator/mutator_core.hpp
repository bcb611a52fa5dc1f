// What happens when one of a mutator's inline checks fails.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "gc/heap_core.hpp"
#include "gc/machine/machine.hpp"
#include "gc/mutator/limit.hpp"
#include "thunkery/detail/claim.hpp"
#include "thunkery/mutator.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class MutatorCore {
 public:
  MutatorCore(Mutator& mutator, HeapCore& heap);
  ~MutatorCore();
  MutatorCore(const MutatorCore&) = delete;
  MutatorCore& operator=(const MutatorCore&) = delete;

  /// These five throw HeapExhausted.
  Address claim(std::size_t bytes, Placement placement);
  Address grow_stack(std::size_t bytes);
  Address grow_stack_or_collect(std::size_t bytes);
  StackCore& create_stack();
  /// Keeps `value` alive if it collects.
  Value* acquire_stable_handle(Value value);

  void request(Reason reason) noexcept { limit_.request(reason); }
  void set_interrupt_handler(std::function<void(Mutator&)> handler);
  void serve_interrupts();

  /// Records in its block's bitmap what has been allocated in the area so far.
  void publish_area();
  /// Publishes, and leaves the next allocation to the slow path.
  void give_up_area();
  [[nodiscard]] std::size_t unpublished_bytes() const { return registers_.hp - published_; }

  /// Shows the values that slow paths are keeping alive for their callers.
  void visit_kept(RootVisitor& visitor) const;
  [[nodiscard]] Machine& machine() { return machine_; }

 private:
  /// Returns what `attempt(Ceiling)` gives, collecting if that is 0.
  template <class Attempt>
  Address obtain(std::size_t bytes, Attempt attempt) {
    if (const Address address = attempt(heap_.sizing.trigger())) return address;
    return collect_or_overdraw(bytes, attempt);
  }
  Address collect_or_overdraw(std::size_t bytes, absl::FunctionRef<Address(Ceiling)> attempt);
  /// Calls `work` if the reason is pending, with the reason masked.
  void serve(Reason reason, absl::FunctionRef<void()> work);
  void run_finalizers();
  Address claim_in_nursery(std::size_t bytes);
  Address claim_large(std::size_t bytes);
  Address claim_pinned(std::size_t bytes);
  Block* add_to_nursery(std::size_t blocks, BlockUse use, Ceiling ceiling);
  void set_area(Block* block);
  void restore_limit();
  void collect_if_stressed();

  Mutator& mutator_;
  detail::Registers& registers_;
  HeapCore& heap_;
  Limit limit_;
  Machine machine_;

  Block* area_ = nullptr;
  /// The true end of the area, which the limit equals unless someone wants attention.
  Address area_end_ = 0;
  Address published_ = 0;

  /// Shared, so that a handler can replace itself while it runs.
  std::shared_ptr<const std::function<void(Mutator&)>> interrupt_handler_;
  std::size_t stressed_checks_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

// What happens when one of a mutator's inline checks fails.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "gc/heap_core.hpp"
#include "gc/machine/machine.hpp"
#include "gc/mutator/handlers.hpp"
#include "gc/mutator/sample_clock.hpp"
#include "gc/threads/world.hpp"
#include "thunkery/detail/claim.hpp"
#include "thunkery/mutator.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class Pause;

class MutatorCore {
 public:
  MutatorCore(Mutator& mutator, HeapCore& heap);
  ~MutatorCore();
  MutatorCore(const MutatorCore&) = delete;
  MutatorCore& operator=(const MutatorCore&) = delete;

  /// Destroys the core of a mutator whose thread has gone.
  static void detach(MutatorCore& core) { core.mutator_.core_.reset(); }

  /// These throw HeapExhausted. All but grow_stack() are safe points.
  Address claim(std::size_t bytes, Placement placement);
  Address grow_stack(std::size_t bytes);
  Address grow_stack_or_collect(std::size_t bytes);
  StackCore& create_stack();
  /// Keeps `value` alive.
  Value* acquire_stable_handle(Value value);
  /// Until what has been borrowed from the reserve is given back.
  void collect_until_within_limit();
  /// For code that takes memory above the trigger, and may not allocate again for long.
  void collect_if_past_trigger();

  void collect(Extent extent);
  void collect_on_request(Collection collection);

  /// Reports a `use`, such as "an allocation", from inside a foreign call or, under `verify`, from
  /// another thread.
  [[gnu::always_inline]] void require_inside(const char* use) {
    if (checks_uses_ && attachment_.thread != std::this_thread::get_id()) report_wrong_thread(use);
    if (!thk_is_inside(&registers_)) report_use_from_outside(use);
  }

  /// Before a foreign call, if `leaving_needs_care`.
  void leave_carefully() noexcept;

  /// Async-signal-safe.
  void request(Reason reason) noexcept { limit().request(reason); }
  /// What every check does, and what an interruptible one does.
  void stop_if_asked(Arrival arrival = Arrival::from_inside);
  void serve_interrupts();
  /// Only the mutator's own thread may call this, so that a zero is never hidden from it.
  void restore_limit();

  void set_poll_frequency(std::optional<std::uint64_t> bytes);
  [[nodiscard]] std::optional<std::uint64_t> poll_frequency() const { return poll_frequency_; }
  /// The poll event is next looked at a whole interval from now.
  void restart_poll_interval();

  // These are for any thread that has stopped the world.

  /// Records in its block's bitmap what has been allocated in the area so far.
  void publish_area();
  /// Publishes, and leaves the next allocation to the slow path, which will prefer that lane.
  void give_up_area(Lane lane);
  /// The heap is not exhausted.
  void note_room() { handler_blocks_left_.reset(); }
  /// Shows the values that slow paths are keeping alive for their callers.
  void visit_kept(RootVisitor& visitor);
  void visit_native_stack(NativeStack::Visit visit);

  /// What it has allocated and not yet added to the heap's counter.
  [[nodiscard]] std::uint64_t uncounted_bytes() const { return allocated_bytes() - counted_; }
  [[nodiscard]] MutatorId id() const { return attachment_.id; }
  [[nodiscard]] pid_t thread_id() const { return attachment_.system_id; }
  [[nodiscard]] Mutator& mutator() const { return mutator_; }
  [[nodiscard]] HeapCore& heap() const { return heap_; }
  [[nodiscard]] Attachment& attachment() { return attachment_; }
  [[nodiscard]] Limit& limit() { return attachment_.limit; }
  [[nodiscard]] Machine& machine() { return machine_; }
  [[nodiscard]] Handlers& handlers() { return handlers_; }

  Mutator::FrameWalker frame_walker;

 private:
  using Attempt = absl::FunctionRef<Address(Ceiling)>;

  /// Returns what `attempt(Ceiling)` gives, collecting if that is 0. It runs under the heap's
  /// mutex.
  [[gnu::always_inline]] Address obtain(std::size_t bytes, const auto& attempt) {
    heap_.require_usable();
    std::unique_lock lock{heap_.mutex};
    if (const Address address = attempt(heap_.sizing.trigger())) [[likely]]
      return address;
    lock.unlock();
    return obtain_slowly(bytes, attempt);
  }
  Address obtain_slowly(std::size_t bytes, Attempt attempt);
  /// Throws HeapExhausted. `pause` is essential, or has stopped the world.
  Address collect_until(const Pause& pause, std::size_t bytes, Attempt attempt);
  /// Runs `collect` in a pause, or else leaves `extent` to a later collection.
  void collect_or_postpone(Extent extent, absl::FunctionRef<void()> collect);
  Address claim_in_nursery(std::size_t bytes);
  Address claim_large(std::size_t bytes, Placement placement);
  Address claim_pinned(std::size_t bytes);
  Block* add_to_nursery(std::size_t blocks, BlockUse use, Ceiling ceiling);
  /// Returns where the first starts, or 0.
  Address take_next_areas(Ceiling ceiling);
  /// Needs no lock, since the block is this mutator's own.
  void occupy_area();
  void set_area(Block* block);
  /// For `stress` and for observers.
  void collect_if_asked() {
    if (scheduler_ != nullptr || heap_.options.stress != 0) [[unlikely]]
      collect_if_due();
  }
  void collect_if_due();
  void sample(Address start, std::size_t bytes);
  /// Both require the heap's mutex.
  void count_allocation(std::size_t bytes);
  void update_heaps_counter();
  void look_at_poll_event();
  // In misuse.cpp.
  [[noreturn, gnu::cold]] void report_use_from_outside(const char* use);
  [[noreturn, gnu::cold]] void report_wrong_thread(const char* use);
  [[noreturn, gnu::cold]] void report_overrun();

  [[nodiscard]] bool sees_every_allocation() const {
    return heap_.options.stress != 0 || allocation_watcher_ != nullptr;
  }
  void show_fresh_memory(Address start, std::size_t bytes);
  [[nodiscard]] std::uint64_t allocated_bytes() const {
    return allocated_ + (registers_.hp - published_);
  }

  Mutator& mutator_;
  detail::Registers& registers_;
  HeapCore& heap_;
  std::shared_ptr<HeapCore> share_of_heap_ = heap_.shared_from_this();
  Attachment attachment_;
  Handlers handlers_;
  Machine machine_;

  bool checks_uses_ = heap_.find_observer(&Observer::checks_uses) != nullptr;
  Observer* allocation_watcher_ = heap_.find_observer(&Observer::watches_allocation);
  Observer* scheduler_ = heap_.find_observer(&Observer::schedules_collections);
  Observer* sampler_ = heap_.find_observer(&Observer::sampling_interval);
  std::optional<SampleClock> sample_clock_;
  Block* area_ = nullptr;
  /// The true end of the area, which the limit equals unless someone wants attention.
  Address area_end_ = 0;
  /// Invariant [reservation-overrun]: the heap pointer is not past this. It is the end of the area
  /// or, if every allocation takes the slow path, of the latest.
  Address granted_end_ = 0;
  Address published_ = 0;
  /// By this mutator, up to `published_`.
  std::uint64_t allocated_ = 0;
  std::uint64_t counted_ = 0;
  /// Empty blocks of the nursery.
  BlockQueue next_areas_;
  Lane lane_;

  std::optional<std::uint64_t> poll_frequency_;
  std::uint64_t next_poll_ = 0;
  std::size_t stressed_checks_ = 0;
  /// Of the blocks for the code that catches HeapExhausted. Nothing until that is thrown, and
  /// again once a collection has made room.
  std::optional<std::size_t> handler_blocks_left_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

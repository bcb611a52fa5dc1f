// The embedder's code that runs at a mutator's interruptible checks.
#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "gc/threads/limit.hpp"
#include "thunkery/mutator.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A function that can be replaced, even by itself, while it runs.
template <class Signature>
class Handler {
 public:
  using Function = std::function<Signature>;
  void set(Function function) {
    function_ = function ? std::make_shared<const Function>(std::move(function)) : nullptr;
  }
  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<const Function> get() const { return function_; }
  explicit operator bool() const { return function_ != nullptr; }

 private:
  std::shared_ptr<const Function> function_;
};

class Handlers {
 public:
  Handlers(Mutator& mutator, Limit& limit) : mutator_{mutator}, limit_{limit} {}

  /// Runs all that are due, or has the trampoline run them. The caller restores the limit.
  void serve();
  /// Calls `work` with `reasons` masked, and preemption too.
  void while_masking(Limit::Mask reasons, absl::FunctionRef<void()> work);

  void mask();
  void unmask();
  [[nodiscard]] bool is_masked(Reason reason) const {
    return (limit_.mask() & Limit::bit(reason)) != 0;
  }

  /// While the world is stopped.
  void note_collection(bool finalizers_are_due);

  Handler<void(Mutator&)> interrupt;
  Handler<void(Mutator&, std::uint64_t)> collection;
  Handler<Ref<Stack>(Mutator&, Ref<Stack>)> poll;
  std::atomic<bool> poll_event = false;

 private:
  void serve(Reason reason, absl::FunctionRef<void()> work);
  void apply_mask();

  Mutator& mutator_;
  Limit& limit_;
  /// Of the handlers that are running.
  Limit::Mask running_ = 0;
  std::size_t masked_sections_ = 0;
  std::uint64_t collections_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

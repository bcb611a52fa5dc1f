// What a heap keeps of its ephemerons and finalizers between collections.
#pragma once

#include <utility>

#include "gc/stacks/blackholes.hpp"
#include "thunkery/weak.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// An ephemeron whose value is a function, and which a stable handle keeps alive.
struct Finalizer : detail::OfKind<Kind::ephemeron> {
  Word key_bits;
  Word value_bits;
  Word next;
  Word next_waiting;

  Value* handle;
  /// The handle of the next in the queue.
  Value* next_due;
  /// Its key has died, and it now holds both key and function strongly.
  bool is_due;
  /// Its value is not a function, but a thunk for the rest of a finalizer that had to wait, and its
  /// key is the thunk that it waited for.
  bool has_begun;
};

/// The collector's view of either type.
class EphemeronView {
 public:
  explicit EphemeronView(Address address) : address_{address} {}

  [[nodiscard]] Address address() const { return address_; }
  [[nodiscard]] const Closure& closure() const { return *pointer_to<Closure>(address_); }
  [[nodiscard]] Value& key() const { return word(offsetof(Ephemeron, key_bits)); }
  [[nodiscard]] Value& value() const { return word(offsetof(Ephemeron, value_bits)); }
  [[nodiscard]] Value& next() const { return word(offsetof(Ephemeron, next)); }
  [[nodiscard]] Value& next_waiting() const { return word(offsetof(Ephemeron, next_waiting)); }

  [[nodiscard]] bool is_empty() const { return key().bits() == 0; }
  void clear() const { key() = value() = Value::from_bits(0); }
  /// Null for a plain ephemeron.
  [[nodiscard]] Finalizer* finalizer() const {
    return closure().info() == info_of<Finalizer>() ? &detail::payload_of<Finalizer>(address_)
                                                    : nullptr;
  }

 private:
  [[nodiscard]] Value& word(std::size_t offset) const {
    return *pointer_to<Value>(address_ + word_size + offset);
  }

  Address address_;
};

/// Ephemerons that will not move while they are listed, linked through one of their own words.
template <Value& (EphemeronView::*Link)() const = &EphemeronView::next>
class EphemeronList {
 public:
  [[nodiscard]] bool empty() const { return first_ == 0; }
  void push(EphemeronView ephemeron) {
    if (empty()) last_ = ephemeron.address();
    const Address rest = std::exchange(first_, ephemeron.address());
    (ephemeron.*Link)() = Value::from_bits(static_cast<Word>(rest));
  }
  /// Leaves `other` empty.
  void take_all(EphemeronList& other) {
    if (other.empty()) return;
    if (empty()) last_ = other.last_;
    const Address rest = std::exchange(first_, std::exchange(other.first_, 0));
    (EphemeronView{other.last_}.*Link)() = Value::from_bits(static_cast<Word>(rest));
  }
  /// Requires that it is not empty.
  EphemeronView pop() {
    const EphemeronView first{first_};
    first_ = (first.*Link)().bits();
    return first;
  }

 private:
  Address first_ = 0;
  Address last_ = 0;
};

class FinalizerQueue {
 public:
  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  void push(Finalizer& finalizer) {
    finalizer.is_due = true;
    finalizer.next_due = std::exchange(first_, finalizer.handle);
  }
  /// Requires that it is not empty, and that no collection is running.
  EphemeronView pop() {
    const EphemeronView first{first_->address()};
    first_ = first.finalizer()->next_due;
    return first;
  }

 private:
  Value* first_ = nullptr;
};

struct Ephemerons {
  /// Invariant [missed-field-barrier]: it holds every old ephemeron with a young key or value. They
  /// are never written to, so only a collection and a new finalizer add to it.
  EphemeronList<> remembered;
  FinalizerQueue due;
  /// Those that have begun, and wait for a thunk that is still under evaluation.
  FinalizerQueue blocked;

  /// Makes due the blocked finalizers that can go on. False if there are none.
  bool unblock_finalizers() {
    bool any = false;
    for (FinalizerQueue all = std::exchange(blocked, {}); !all.empty();) {
      const EphemeronView finalizer = all.pop();
      const bool is_blocked = mark_as_awaited(finalizer.key());
      (is_blocked ? blocked : due).push(*finalizer.finalizer());
      any |= !is_blocked;
    }
    return any;
  }
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

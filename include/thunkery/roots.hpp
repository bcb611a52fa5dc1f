// Roots that outlive a scope: handles, pins, and an interpreter's own registers and stack.
// Each belongs to a heap, and keeps its memory until it is destroyed. None of these calls collects.
// Any thread may destroy one, but while other threads may collect, only a mutator's may make, read
// or set one.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "thunkery/detail/holder.hpp"
#include "thunkery/detail/table_of.hpp"
#include "thunkery/heap.hpp"
#include "thunkery/store.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

namespace detail {
Value* acquire_handle(Heap& heap);
void release_handle(Value* slot) noexcept;
[[noreturn, gnu::cold]] void throw_empty_handle();

inline void set_handle(Value& slot, Value value) { thk_set_old_slot(to_c(slot), value); }
}  // namespace detail

/// A root with any lifetime. A minor collection visits only the handles that hold young values.
template <detail::ValueType V = Value>
class Handle : public detail::Holder<Handle<V>, V> {
 public:
  /// An empty handle belongs to no heap and reads as the immediate 0.
  Handle() = default;
  /// Throws HeapExhausted if the table of handles cannot grow.
  explicit Handle(Heap& heap, V value = {}) : slot_{detail::acquire_handle(heap)} { *this = value; }
  ~Handle() {
    if (slot_ != nullptr) detail::release_handle(slot_);
  }
  Handle(Handle&& other) noexcept : slot_{std::exchange(other.slot_, nullptr)} {}
  Handle& operator=(Handle&& other) noexcept {
    Handle taken{std::move(other)};
    std::swap(slot_, taken.slot_);
    return *this;
  }

  /// Throws std::logic_error if the handle is empty.
  Handle& operator=(V value) {
    if (slot_ == nullptr) detail::throw_empty_handle();
    detail::set_handle(*slot_, value);
    return *this;
  }

  [[nodiscard]] V get() const { return slot_ != nullptr ? load(static_cast<V&>(*slot_)) : V{}; }

 private:
  Value* slot_ = nullptr;
};

template <class Other, class V>
Handle(Heap&, const detail::Holder<Other, V>&) -> Handle<V>;

namespace detail {
/// Gives a handle's slot.
Value* pin(Heap& heap, Value value);
void unpin(Value* slot) noexcept;
}  // namespace detail

/// Keeps an existing closure alive and at its address. Its block stays too, so for long use
/// allocate the closure pinned.
template <detail::ValueType V = Value>
class Pin : public detail::Holder<Pin<V>, V> {
 public:
  Pin() = default;
  /// Throws std::invalid_argument if the closure is a thunk or is in another heap, and
  /// HeapExhausted as a Handle does.
  Pin(Heap& heap, V value) : slot_{detail::pin(heap, value)} {}
  ~Pin() {
    if (slot_ != nullptr) detail::unpin(slot_);
  }
  Pin(Pin&& other) noexcept : slot_{std::exchange(other.slot_, nullptr)} {}
  Pin& operator=(Pin&& other) noexcept {
    Pin taken{std::move(other)};
    std::swap(slot_, taken.slot_);
    return *this;
  }

  [[nodiscard]] V get() const { return slot_ != nullptr ? static_cast<V&>(*slot_) : V{}; }

 private:
  Value* slot_ = nullptr;
};

template <class Other, class V>
Pin(Heap&, const detail::Holder<Other, V>&) -> Pin<V>;

/// Is shown roots. Each is up to date when the call returns.
class RootVisitor {
 public:
  virtual void operator()(std::span<Value> roots) = 0;
  void operator()(Value& root) { (*this)(std::span<Value>{&root, 1}); }

 protected:
  ~RootVisitor() = default;
};

/// Registers roots that the embedder stores itself. They are written with no barrier and read at
/// every collection. `name` appears in the verifier's reports.
class ExternalRoots {
 public:
  /// A fixed range, every element of which always holds a valid value.
  ExternalRoots(Heap& heap, std::string name, std::span<Value> range);
  /// A vector moves when it grows. Show it from a callback, or pass a span if it never will.
  ExternalRoots(Heap& heap, std::string name, std::vector<Value>& growable) = delete;
  /// A callback that shows its current roots to the visitor. It may be called more than once in
  /// a collection, and must not throw or otherwise use the heap.
  ExternalRoots(Heap& heap, std::string name, std::function<void(RootVisitor&)> callback);
  ~ExternalRoots();
  ExternalRoots(const ExternalRoots&) = delete;
  ExternalRoots& operator=(const ExternalRoots&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::thread::id maker() const { return maker_; }
  void visit(RootVisitor& visitor) const noexcept { callback_(visitor); }

 private:
  std::shared_ptr<gc::HeapCore> heap_;
  std::string name_;
  std::function<void(RootVisitor&)> callback_;
  std::thread::id maker_ = std::this_thread::get_id();
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

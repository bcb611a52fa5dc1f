// Calls that go through either the C API or the C++ one, so that each of the random mutator's
// operations is written once. Each behaves as its C++ namesake does.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "tests/model/from_c.hpp"
#include "thunkery/thunkery.hpp"

namespace thunkery::test {

class Api {
 public:
  Api(Mutator& mutator, bool in_c) : cpp_{mutator}, c_{&mutator.registers()}, in_c_{in_c} {}

  // Allocation.

  [[nodiscard]] Value make_closure(Info info, std::span<Value> values,
                                   std::span<const std::byte> raw, Placement placement) const {
    if (!in_c_) return thunkery::make_closure(cpp_, info, values, raw, placement);
    return unless_failed(thk_make_closure(c_, info, c_values(values.data()), values.size(),
                                          raw.data(), raw.size(), to_c(placement)));
  }
  [[nodiscard]] Value make_array(std::size_t length, Value element, Placement placement) const {
    if (!in_c_) return thunkery::make_array(cpp_, length, element, placement);
    return unless_failed(thk_make_array(c_, length, element, to_c(placement)));
  }
  [[nodiscard]] Value make_bytes(std::string_view text, Placement placement) const {
    if (!in_c_) return thunkery::make_bytes(cpp_, text, placement);
    return unless_failed(thk_make_bytes(c_, text.data(), text.size(), to_c(placement)));
  }
  [[nodiscard]] Value make_zeros(std::size_t length, Placement placement) const {
    if (!in_c_) return make_raw_array<char>(cpp_, length, placement);
    return unless_failed(thk_make_bytes(c_, nullptr, length, to_c(placement)));
  }
  [[nodiscard]] Blank make_blank(Info info, std::size_t size) const {
    if (!in_c_) return thunkery::make_blank(cpp_, info, size);
    return from_c(thk_make_blank(c_, info, size));
  }
  [[nodiscard]] std::optional<Blank> try_make_blank(Info info, std::size_t size) const {
    if (!in_c_) return thunkery::try_make_blank(cpp_, info, size);
    thk_blank blank{};
    return thk_try_make_blank(c_, info, size, &blank) ? std::optional{from_c(blank)} : std::nullopt;
  }
  [[nodiscard]] Value make_selector(Value selectee, std::size_t field) const {
    if (!in_c_) return thunkery::make_selector(cpp_, selectee, field);
    return unless_failed(thk_make_selector(c_, selectee, field));
  }
  void collect(Collection kind) const {
    if (!in_c_) return thunkery::collect(cpp_, kind);
    const thk_collection whole = kind == Collection::major ? THK_MAJOR : THK_SHRINKING;
    unless_failed(thk_collect(c_, kind == Collection::minor ? THK_MINOR : whole));
  }

  // Writing.

  void store_slot(Value closure, const Value& slot, Value value) const {
    if (!in_c_) return thunkery::store_slot(cpp_, closure, slot, value);
    unless_failed(thk_store(c_, closure, c_values(&slot), value));
  }
  bool compare_and_swap_slot(Value closure, const Value& slot, Value& expected,
                             Value desired) const {
    if (!in_c_) return thunkery::compare_and_swap_slot(cpp_, closure, slot, expected, desired);
    const bool has_swapped =
        thk_compare_and_swap(c_, closure, c_values(&slot), c_values(&expected), desired);
    unless_failed(!thk_failed(expected));
    return has_swapped;
  }
  void copy(Ref<Array> array, std::size_t start, std::span<const Value> source) const {
    if (!in_c_) return thunkery::copy(cpp_, array, start, source);
    unless_failed(thk_copy(c_, array, start, c_values(source.data()), source.size()));
  }
  void fill(Ref<Array> array, std::size_t start, std::size_t count, Value value) const {
    if (!in_c_) return thunkery::fill(cpp_, array, start, count, value);
    unless_failed(thk_fill(c_, array, start, count, value));
  }
  void change_constructor(Value closure, Info info) const {
    if (!in_c_) return thunkery::change_constructor(cpp_, closure, info);
    unless_failed(thk_change_constructor(c_, closure, info));
  }
  void shrink(Value closure, std::size_t length) const {
    if (!in_c_) return thunkery::shrink(cpp_, closure, length);
    unless_failed(thk_shrink(c_, closure, length));
  }

  // Roots.

  [[nodiscard]] Owned pin(Value value) const {
    if (!in_c_) return std::make_shared<Pin<>>(cpp_.heap(), value);
    return owned(thk_pin_create(thk_heap_of(c_), value), thk_pin_destroy);
  }
  [[nodiscard]] void* make_stable(Value value) const {
    if (!in_c_) return StablePointer{cpp_.heap(), value}.token();
    return unless_failed(thk_stable_create(thk_heap_of(c_), value));
  }
  [[nodiscard]] void* make_static_stable(Value value) const {
    if (!in_c_) return StablePointer{value}.token();
    return unless_failed(thk_stable_create(nullptr, value));
  }
  [[nodiscard]] Value get_stable(void* token) const {
    return in_c_ ? unless_failed(thk_stable_get(token)) : StablePointer::from_token(token).get();
  }
  void free_stable(void* token) const {
    in_c_ ? unless_failed(thk_stable_free(token)) : StablePointer::from_token(token).free();
  }

  // Evaluation.

  Value run(std::function<Step()> start) const {  // NOLINT(modernize-use-nodiscard)
    if (!in_c_) return thunkery::run(cpp_, std::ref(start));
    const auto begin = [](thk_mutator* /*mutator*/, void* data) {
      return called_from_c<thk_step>(std::ref(*static_cast<decltype(start)*>(data)));
    };
    return unless_failed(thk_run(c_, begin, &start));
  }
  [[nodiscard]] Value force(Value value) const {
    return in_c_ ? unless_failed(thk_force(c_, value)) : thunkery::force(cpp_, value);
  }
  [[nodiscard]] Value apply(Value function, std::span<Value> arguments) const {
    if (!in_c_) return thunkery::apply(cpp_, function, arguments);
    return unless_failed(thk_apply(c_, function, c_values(arguments.data()), arguments.size()));
  }
  [[nodiscard]] Step call(Value function, std::span<Value> arguments) const {
    if (!in_c_) return thunkery::call(cpp_, function, arguments);
    return unless_failed(thk_call(c_, function, c_values(arguments.data()), arguments.size()));
  }
  [[nodiscard]] Step evaluate(Value value) const {
    return in_c_ ? unless_failed(thk_evaluate(c_, value)) : thunkery::evaluate(cpp_, value);
  }
  [[nodiscard]] Step return_value(Value value) const {
    return in_c_ ? unless_failed(thk_return(c_, value)) : thunkery::return_value(cpp_, value);
  }
  [[nodiscard]] Step raise(Value value) const {
    return in_c_ ? unless_failed(thk_raise(c_, value)) : thunkery::raise(cpp_, value);
  }
  void push_handler(Value function) const {
    in_c_ ? unless_failed(thk_push_handler(c_, function)) : thunkery::push_handler(cpp_, function);
  }

  // Stacks.

  [[nodiscard]] Value make_stack(Value function) const {
    if (!in_c_) return thunkery::make_stack(cpp_, function);
    return unless_failed(thk_make_stack(c_, function));
  }
  [[nodiscard]] Value current_stack() const {
    if (!in_c_) return thunkery::current_stack(cpp_);
    return unless_failed(thk_current_stack(c_));
  }
  [[nodiscard]] StackStatus status(Value stack) const {
    if (!in_c_) return thunkery::status(stack.as<Stack>());
    const thk_status found = thk_stack_status(stack);
    unless_failed(found != THK_NOT_A_STACK);
    if (found == THK_SUSPENDED) return StackStatus::suspended;
    return found == THK_RUNNING ? StackStatus::running : StackStatus::finished;
  }
  [[nodiscard]] Value resume(Value stack, Value value) const {
    if (!in_c_) return thunkery::resume(cpp_, stack.as<Stack>(), value);
    return unless_failed(thk_resume(c_, stack, value));
  }
  [[nodiscard]] Step switch_to(Value stack, Value value) const {
    if (!in_c_) return thunkery::switch_to(cpp_, stack.as<Stack>(), value);
    return unless_failed(thk_switch_to(c_, stack, value));
  }
  [[nodiscard]] Step suspend(Value value) const {
    return in_c_ ? unless_failed(thk_suspend(c_, value)) : thunkery::suspend(cpp_, value);
  }
  [[nodiscard]] Step yield(Value value) const {
    return in_c_ ? unless_failed(thk_yield(c_, value)) : thunkery::yield(cpp_, value);
  }
  [[nodiscard]] Step yield_to(Value stack, Value value) const {
    if (!in_c_) return thunkery::yield_to(cpp_, stack.as<Stack>(), value);
    return unless_failed(thk_yield_to(c_, stack, value));
  }
  [[nodiscard]] Step raise_in(Value stack, Value value) const {
    if (!in_c_) return thunkery::raise_in(cpp_, stack.as<Stack>(), value);
    return unless_failed(thk_raise_in(c_, stack, value));
  }
  void drop(Value stack) const {
    in_c_ ? unless_failed(thk_drop(c_, stack)) : thunkery::drop(cpp_, stack.as<Stack>());
  }

  // Weak references.

  [[nodiscard]] Value make_ephemeron(Value key, Value value) const {
    if (!in_c_) return thunkery::make_ephemeron(cpp_, key, value);
    return unless_failed(thk_make_ephemeron(c_, key, value));
  }
  void add_finalizer(Value key, Value function) const {
    if (!in_c_) return thunkery::add_finalizer(cpp_, key, function);
    unless_failed(thk_add_finalizer(c_, key, function));
  }
  [[nodiscard]] Value make_resource(void* data, std::size_t bytes, Release* on_death) const {
    if (!in_c_) return thunkery::make_resource(cpp_, data, bytes, on_death);
    return unless_failed(thk_make_resource(c_, data, bytes, on_death));
  }
  void set_external_bytes(Ref<Resource> resource, std::size_t bytes) const {
    if (!in_c_) return thunkery::set_external_bytes(cpp_, resource, bytes);
    unless_failed(thk_set_external_bytes(c_, resource, bytes));
  }
  void release(Ref<Resource> resource) const {
    in_c_ ? unless_failed(thk_release(c_, resource)) : thunkery::release(cpp_, resource);
  }
  [[nodiscard]] std::uint64_t identity(Value value) const {
    if (!in_c_) return thunkery::identity(cpp_, value);
    const std::uint64_t number = thk_identity(c_, value);
    unless_failed(number != 0);
    return number;
  }

  // Polling.

  void poll() const { in_c_ ? unless_failed(thk_poll(c_)) : thunkery::poll(cpp_); }
  void interrupt() const { in_c_ ? thk_interrupt(c_) : cpp_.interrupt(); }
  void preempt() const { in_c_ ? thk_preempt(c_) : cpp_.preempt(); }
  void set_poll_event(bool is_set) const {
    in_c_ ? thk_set_poll_event(c_, is_set) : cpp_.set_poll_event(is_set);
  }
  [[nodiscard]] bool poll_event() const { return in_c_ ? thk_poll_event(c_) : cpp_.poll_event(); }
  void set_poll_frequency(std::optional<std::int64_t> bytes) const {
    if (!in_c_) return cpp_.set_poll_frequency(bytes);
    unless_failed(thk_set_poll_frequency(c_, bytes.value_or(0)));
  }
  /// 0 for none.
  [[nodiscard]] std::int64_t poll_frequency() const {
    return in_c_ ? thk_poll_frequency(c_) : cpp_.poll_frequency().value_or(0);
  }

 private:
  static thk_placement to_c(Placement placement) {
    return placement == Placement::pinned ? THK_PINNED : THK_MOVABLE;
  }
  static Blank from_c(thk_blank blank) {
    return {unless_failed(blank.closure).closure(), reinterpret_cast<Value*>(blank.fields)};
  }

  Mutator& cpp_;
  thk_mutator* c_;
  bool in_c_;
};

}  // namespace thunkery::test

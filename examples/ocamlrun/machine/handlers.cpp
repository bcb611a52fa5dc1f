// A handler runs one operation, or a phrase of several, and ends by jumping to the next handler.
// That jump is a tail call, so this file must be compiled with optimisation.
//
// A phrase replaces the handler of its first operation and nothing else. The others keep their
// slots, so a jump may land in the middle of one, and an operation that needs care may leave it.
#include "machine/handlers.hpp"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>

#include "machine/operations.hpp"
#include "machine/phrases.hpp"

namespace ocamlrun {
namespace {

/// The values go as plain words, since GCC would pass structs by way of memory.
using Handler = void(Runtime&, Slot*, Value*, Word accu, Word env, Word extra_arguments);

Handler link_slot;

OCAMLRUN_INLINE inline void go_to(Handler* handler, const Registers& r) {
  handler(r.runtime, r.pc, r.sp, r.accu.bits(), r.env.bits(), r.extra_arguments.bits());
}

OCAMLRUN_INLINE inline void dispatch(const Registers& r) {
  const auto distance = static_cast<thunkery::Address>(r.pc->handler);
  go_to(thunkery::pointer_to<Handler>(thunkery::address_of(link_slot) + distance), r);
}

template <class Single>
[[gnu::noinline, gnu::cold]] void handle_carefully(Runtime& runtime, Slot* pc, Value* sp, Word accu,
                                                   Word env, Word extra_arguments);

template <class Pace, class First, class... Rest>
OCAMLRUN_INLINE inline void perform(Pace& r) {
  if constexpr (std::is_void_v<decltype(First::step(r))>) {
    First::step(r);
  } else {
    const Flow flow = First::step(r);
    if (flow == Flow::jumped) return dispatch(r);
    if (flow == Flow::stopped) return;
    if (flow == Flow::needs_care) return go_to(handle_carefully<First>, r);
  }
  r.pc += First::slots;
  if constexpr (sizeof...(Rest) == 0) {
    dispatch(r);
  } else {
    perform<Pace, Rest...>(r);
  }
}

template <class Pace, class... Phrase>
OCAMLRUN_INLINE inline void perform_from(Runtime& runtime, Slot* pc, Value* sp, Word accu, Word env,
                                         Word extra_arguments) {
  Pace registers{{runtime, pc, sp, Value::from_bits(accu), Value::from_bits(env),
                  Value::from_bits(extra_arguments)}};
  perform<Pace, Phrase...>(registers);
}

template <class... Phrase>
[[gnu::flatten]] void handle(Runtime& runtime, Slot* pc, Value* sp, Word accu, Word env,
                             Word extra_arguments) {
  perform_from<FastPace, Phrase...>(runtime, pc, sp, accu, env, extra_arguments);
}

template <class Single>
void handle_carefully(Runtime& runtime, Slot* pc, Value* sp, Word accu, Word env,
                      Word extra_arguments) {
  perform_from<CarefulPace, Single>(runtime, pc, sp, accu, env, extra_arguments);
}

/// Finds the handler of the longest phrase that starts at a slot.
class Phrasebook {
 public:
  Phrasebook() {
    add_operations(op::Operations{});
    add_phrases(op::Phrases{});
  }

  [[nodiscard]] Handler* find(const Program& program, std::size_t slot) const {
    Handler* longest = nullptr;
    for (Key key = 0;;) {
      const OperationId operation = program.operations[slot];
      key = extended(key, operation);
      const auto entry = handlers_.find(key);
      if (entry == handlers_.end()) break;
      if (entry->second != nullptr) longest = entry->second;
      slot += slots_[static_cast<std::size_t>(operation)];
    }
    return longest;
  }

 private:
  /// A byte for each operation, and none of them 0.
  using Key = std::uint64_t;

  static constexpr Key extended(Key key, OperationId operation) {
    return key << 8U | (static_cast<Key>(operation) + 1);
  }

  struct Entry {
    Key key;
    Handler* handler;
  };

  template <class... Phrase>
  static constexpr Entry entry_for(List<Phrase...> /*phrase*/) {
    static_assert(sizeof...(Phrase) < sizeof(Key), "find() looks one operation further.");
    Key key = 0;
    ((key = extended(key, op::id_of<Phrase>)), ...);
    return {key, handle<Phrase...>};
  }

  template <class... Phrases>
  void add_phrases(List<Phrases...> /*phrases*/) {
    static constexpr std::array<Entry, sizeof...(Phrases)> entries{entry_for(Phrases{})...};
    for (const auto [key, handler] : entries) {
      handlers_[key] = handler;
      for (Key start = key >> 8U; start != 0; start >>= 8U) handlers_.try_emplace(start, nullptr);
    }
  }

  template <class... Operations>
  void add_operations(List<Operations...> /*operations*/) {
    slots_ = {Operations::slots...};
    add_phrases(OneOf<Operations...>{});
  }

  /// Null for what is only the start of a phrase.
  absl::flat_hash_map<Key, Handler*> handlers_;
  std::array<std::uint8_t, UINT8_MAX> slots_{};
};

[[gnu::noinline]] Handler* choose_handler(const Program& program, Slot& slot) {
  static const Phrasebook phrasebook;
  Handler* handler =
      phrasebook.find(program, static_cast<std::size_t>(&slot - program.code.data()));
  slot.handler =
      static_cast<std::int32_t>(thunkery::address_of(handler) - thunkery::address_of(link_slot));
  return handler;
}

/// The handler of a slot that has never run. Most of a large program never does.
void link_slot(Runtime& runtime, Slot* pc, Value* sp, Word accu, Word env, Word extra_arguments) {
  choose_handler(runtime.program, *pc)(runtime, pc, sp, accu, env, extra_arguments);
}

}  // namespace

void execute(const Registers& registers) { dispatch(registers); }

}  // namespace ocamlrun

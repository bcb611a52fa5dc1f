// c/threads.h.
#include <chrono>

#include "gc/c/conversions.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

SignalHandler::Function handler_from(thk_handler* handler, void* data) {
  if (handler == nullptr) return {};
  return [=](Mutator& mutator, std::uint64_t count) {
    if (!handler(&mutator.registers(), count, data)) rethrow_last_error();
  };
}

}  // namespace

THK_BEGIN_DECLARATIONS

bool thk_set_interrupt_handler(thk_mutator* mutator, thk_handler* handler, void* data) {
  return called_from_c<bool>([&] {
    if (handler == nullptr) return from_c(mutator).set_interrupt_handler({});
    from_c(mutator).set_interrupt_handler(
        [counted = handler_from(handler, data)](Mutator& self) { counted(self, 1); });
  });
}

bool thk_set_collection_handler(thk_mutator* mutator, thk_handler* handler, void* data) {
  return called_from_c<bool>(
      [&] { from_c(mutator).set_collection_handler(handler_from(handler, data)); });
}

bool thk_set_poll_handler(thk_mutator* mutator,
                          thk_value (*handler)(thk_mutator*, thk_value, void*), void* data) {
  return called_from_c<bool>([&] {
    if (handler == nullptr) return from_c(mutator).set_poll_handler({});
    from_c(mutator).set_poll_handler([=](Mutator& /*self*/, Ref<Stack> interrupted) {
      const thk_value next = handler(mutator, interrupted, data);
      if (thk_failed(next)) rethrow_last_error();
      return checked<Stack>(next);
    });
  });
}

bool thk_set_poll_frequency(thk_mutator* mutator, int64_t bytes) {
  return called_from_c<bool>([&] {
    from_c(mutator).set_poll_frequency(bytes != 0 ? std::optional{bytes} : std::nullopt);
  });
}

int64_t thk_poll_frequency(thk_mutator* mutator) {
  return from_c(mutator).poll_frequency().value_or(0);
}

void thk_interrupt(thk_mutator* mutator) { from_c(mutator).interrupt(); }

void thk_preempt(thk_mutator* mutator) { from_c(mutator).preempt(); }

void thk_mask(thk_mutator* mutator) { from_c(mutator).mask(); }

void thk_unmask(thk_mutator* mutator) { from_c(mutator).unmask(); }

void thk_set_poll_event(thk_mutator* mutator, bool is_set) {
  from_c(mutator).set_poll_event(is_set);
}

bool thk_poll_event(thk_mutator* mutator) { return from_c(mutator).poll_event(); }

thk_signal* thk_signal_create(thk_mutator* mutator, int signal, thk_handler* handler, void* data) {
  return called_from_c<thk_signal*>([&] {
    return to_c(new SignalHandler{from_c(mutator), signal, handler_from(handler, data)});
  });
}

void thk_signal_destroy(thk_signal* signal) { delete from_c(signal); }

bool thk_signal_set_interval(thk_signal* signal, int64_t nanoseconds) {
  return called_from_c<bool>(
      [&] { from_c(signal)->set_interval(std::chrono::nanoseconds{nanoseconds}); });
}

uint64_t thk_signal_received(const thk_signal* signal) { return from_c(signal)->received(); }

uint64_t thk_signal_handled(const thk_signal* signal) { return from_c(signal)->handled(); }

thk_callback* thk_callback_create(thk_heap* heap) {
  return called_from_c<thk_callback*>([&] { return to_c(new Callback{checked(heap)}); });
}

thk_mutator* thk_callback_mutator(const thk_callback* callback) {
  return &from_c(callback)->mutator().registers();
}

void thk_callback_destroy(thk_callback* callback) { delete from_c(callback); }

#ifdef __x86_64__
thk_register_limit* thk_register_limit_create(thk_mutator* mutator, int limit_register,
                                              int signal) {
  return called_from_c<thk_register_limit*>([&] {
    return to_c(new RegisterLimit{from_c(mutator), limit_register, signal});
  });
}

void thk_register_limit_destroy(thk_register_limit* limit) { delete from_c(limit); }

#endif

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT

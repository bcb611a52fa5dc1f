#include "primitives/signals.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <stdexcept>

#include "errors.hpp"
#include "machine/interpreter.hpp"
#include "runtime.hpp"

namespace ocamlrun {
namespace {

/// Sys numbers these from -1 downwards. Any other signal has the system's own number.
constexpr std::array portable_signals{
    SIGABRT, SIGALRM, SIGFPE,  SIGHUP,  SIGILL,  SIGINT,  SIGKILL, SIGPIPE, SIGQUIT, SIGSEGV,
    SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGVTALRM,
    SIGPROF, SIGBUS,  SIGPOLL, SIGSYS,  SIGTRAP, SIGURG,  SIGXCPU, SIGXFSZ};

constexpr Value signal_default = Value::integer(0);
constexpr Value signal_ignore = Value::integer(1);

int to_system_signal(Int number) {
  if (number < -std::ssize(portable_signals) || number >= NSIG) {
    throw_invalid_argument("Sys.signal: unavailable signal");
  }
  return number < 0 ? portable_signals[static_cast<std::size_t>(-1 - number)]
                    : static_cast<int>(number);
}

Value to_ocaml_signal(int signal) {
  const auto* found = std::find(portable_signals.begin(), portable_signals.end(), signal);
  return integer(found == portable_signals.end() ? signal : portable_signals.begin() - found - 1);
}

}  // namespace

Value Signals::set_behaviour(Int ocaml_number, Value behaviour) {
  const int signal = to_system_signal(ocaml_number);
  struct sigaction action {};
  or_sys_error(sigaction(signal, nullptr, &action));
  Value previous = action.sa_handler == SIG_IGN ? signal_ignore : signal_default;
  if (const auto found = handled_.find(signal); found != handled_.end()) {
    previous = found->second.behaviour;
  }

  if (behaviour.is_pointer()) {
    handle(signal, behaviour);
  } else {
    handled_.erase(signal);
    if (std::signal(signal, behaviour == signal_ignore ? SIG_IGN : SIG_DFL) == SIG_ERR) {
      throw_sys_error();
    }
  }
  return previous;
}

void Signals::handle(int signal, Value behaviour) {
  Handled& entry = handled_[signal];
  entry.behaviour = thunkery::Handle<>{runtime_.heap, behaviour};
  if (entry.handler) return;
  try {
    // As in OCaml, a signal that arrives again before it is handled is handled once.
    entry.handler.emplace(runtime_.mutator, signal,
                          [this, signal](Mutator& /*mutator*/, std::uint64_t /*count*/) {
                            const Value function = field_at(handled_.at(signal).behaviour, 0);
                            call_function(runtime_, function, to_ocaml_signal(signal));
                          });
  } catch (const std::invalid_argument&) {
    handled_.erase(signal);
    errno = EINVAL;
    throw_sys_error();
  }
}

void Signals::wait_for_input(int descriptor) {
  if (handled_.empty() || descriptor < 0) return;
  pollfd wanted{.fd = descriptor, .events = POLLIN, .revents = 0};
  sigset_t all;
  sigfillset(&all);
  for (bool is_over = false; !is_over;) {
    runtime_.serve_interrupts();
    // Or a signal that came just before the wait would not end it.
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &all, &before);
    is_over = !is_poll_due(runtime_.mutator) &&
              (ppoll(&wanted, 1, nullptr, &before) >= 0 || errno != EINTR);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
}

}  // namespace ocamlrun

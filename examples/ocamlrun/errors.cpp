#include "errors.hpp"

#include <cerrno>
#include <system_error>

namespace ocamlrun {

void throw_predefined(Predefined constructor) {
  throw PredefinedException{constructor, std::nullopt};
}

void throw_failure(std::string_view message) {
  throw PredefinedException{Predefined::failure, std::string{message}};
}

void throw_invalid_argument(std::string_view message) {
  throw PredefinedException{Predefined::invalid_argument, std::string{message}};
}

void throw_sys_error(std::string_view subject) {
  if (errno == EAGAIN) throw_predefined(Predefined::sys_blocked_io);
  const std::string cause = std::generic_category().message(errno);
  throw PredefinedException{Predefined::sys_error,
                            subject.empty() ? cause : std::string{subject} + ": " + cause};
}

}  // namespace ocamlrun

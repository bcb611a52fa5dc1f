// Running part of a test in the child of a fork.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <functional>

#include "tests/support/fixture.hpp"

namespace thunkery::test {

/// qemu aborts when the child of a threaded process starts a thread, ThreadSanitizer refuses to,
/// and AddressSanitizer may leave the child's malloc locked.
#ifdef THUNKERY_TESTS_SANITIZED
inline constexpr bool can_fork_among_threads = false;
#else
inline constexpr bool can_fork_among_threads = !is_emulated;
#endif

/// Fails if `body` fails, throws or hangs. The parent runs `meanwhile` before it waits.
inline void in_a_child(
    const std::function<void()>& body, const std::function<void()>& meanwhile = [] {}) {
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(120);
    EXPECT_NO_THROW(body());
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  meanwhile();
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace thunkery::test

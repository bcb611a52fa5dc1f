// A mutator in assembly, with the heap pointer in r12 and the limit in r14.
#include <ucontext.h>

#include <cstddef>
#include <stdexcept>

#include "tests/support/threads.hpp"

// ThreadSanitizer holds a signal back until the thread calls into it, which assembly never does.
#if defined(__x86_64__) && !defined(THUNKERY_TESTS_SANITIZED)

namespace thunkery::test {
namespace {

struct Program {
  Mutator* mutator;
  /// Called when a check fails. False to stop.
  bool (*slow_path)(Program*);
  /// Called after each check that passes, if it is not null.
  void (*foreign)(Program*);
  /// Of the Cell that each turn allocates, or 0 for a loop that only polls.
  Address header;
  std::uint64_t turns;
  std::atomic<std::uint64_t> served;
  std::uint64_t wanted;
};

extern "C" void thunkery_test_managed_code(detail::Registers* registers, Program* program);

// The offsets come from the compiler: copying one by hand is how SML/NJ invented a signal.
[[gnu::used]] void emit_managed_code() {
  using detail::Registers;
  asm(R"(
    .pushsection .text.thunkery_test_managed_code, "ax", @progbits
    thunkery_test_managed_code:
      push %%rbx; push %%r12; push %%r13; push %%r14; push %%r15
      mov %%rdi, %%rbx
      mov %%rsi, %%r13
    1:  # Enter managed code.
      mov %c[hp](%%rbx), %%r12
      mov %c[limit](%%rbx), %%r14
    2:  movq $1, %c[flag](%%rbx)
      and %c[mask](%%rbx), %%r14
    3:  # The check, which reads no memory.
      lea 16(%%r12), %%rax
      cmp %%r14, %%rax
      ja 5f
      incq %c[turns](%%r13)
      mov %c[header](%%r13), %%rcx
      jrcxz 4f
      mov %%rcx, (%%r12)
      movq $-1, 8(%%r12)
      mov %%rax, %%r12
    4:  mov %c[foreign](%%r13), %%rcx
      jrcxz 3b
      movq $0, %c[flag](%%rbx)
      mov %%r13, %%rdi
      call *%%rcx
      jmp 2b
    5:  movq $0, %c[flag](%%rbx)
      mov %%r12, %c[hp](%%rbx)
      mov %%r13, %%rdi
      call *%c[slow](%%r13)
      test %%al, %%al
      jnz 1b
      pop %%r15; pop %%r14; pop %%r13; pop %%r12; pop %%rbx
      ret
    .popsection)"
      :
      : [hp] "i"(offsetof(Registers, hp)), [limit] "i"(offsetof(Registers, limit)),
        [flag] "i"(offsetof(Registers, in_managed_code)),
        [mask] "i"(offsetof(Registers, limit_mask)), [turns] "i"(offsetof(Program, turns)),
        [header] "i"(offsetof(Program, header)), [foreign] "i"(offsetof(Program, foreign)),
        [slow] "i"(offsetof(Program, slow_path)));
}

class RegisterLimitTest : public HeapTest {
 protected:
  RegisterLimitTest() {
    mutator.set_interrupt_handler([this](Mutator& /*mutator*/) {
      ++program.served;
      program.served.notify_one();
    });
  }

  void run_until_served(std::uint64_t requests) {
    program.wanted = requests;
    thunkery_test_managed_code(&mutator.registers(), &program);
    EXPECT_EQ(program.served, requests);
  }

  /// Has another thread make each request once the one before has been served.
  void serve_requests(std::uint64_t requests) {
    const std::jthread requester{[&] {
      for (std::uint64_t i = 0; i < requests; ++i) {
        mutator.interrupt();
        program.served.wait(i);
      }
    }};
    run_until_served(requests);
  }

  void allocate_in_the_loop() { program.header = word_size == 8 ? info_of<Cell>().header() : 0; }

  RegisterLimit limit{mutator, REG_R14};
  Program program{.mutator = &mutator,
                  .slow_path =
                      [](Program* self) {
                        reserve<Cell, Cell>(interruptible(*self->mutator));
                        return self->served < self->wanted;
                      },
                  .foreign = nullptr,
                  .header = 0,
                  .turns = 0,
                  .served = 0,
                  .wanted = 0};
};

TEST_F(RegisterLimitTest, ALoopThatReadsOnlyTheRegisterIsInterrupted) { serve_requests(200); }

TEST_F(RegisterLimitTest, NoRequestIsLostAmongAllocationAndForeignCalls) {
  allocate_in_the_loop();
  program.foreign = [](Program* /*self*/) {};
  serve_requests(200);
}

TEST_F(RegisterLimitTest, ARequestDuringAForeignCallFailsTheVeryNextCheck) {
  allocate_in_the_loop();
  program.foreign = [](Program* self) { self->mutator->interrupt(); };
  run_until_served(100);
  EXPECT_EQ(program.turns, 100U);
}

TEST_F(RegisterLimitTest, ATimerSignalZeroesTheRegister) {
  SignalHandler alarm{mutator, SIGALRM, [&](Mutator& /*mutator*/, std::uint64_t /*count*/) {
                        program.served = std::min<std::uint64_t>(program.served + 1, 5);
                      }};
  alarm.set_interval(std::chrono::milliseconds{1});
  run_until_served(5);
}

TEST_F(RegisterLimitTest, AnotherThreadCanStopItToCollect) {
  const std::jthread collector{[&] {
    {
      Mutator other{heap};
      for (int i = 0; i < 20; ++i) collect(other);
    }
    mutator.interrupt();
  }};
  run_until_served(1);
}

TEST_F(RegisterLimitTest, MisuseIsRefused) {
  EXPECT_THROW(RegisterLimit(mutator, REG_RSP), std::invalid_argument);
  EXPECT_THROW(RegisterLimit(mutator, REG_R15), std::logic_error);
}

TEST_F(RegisterLimitTest, ItsSignalIsNotSharedWithAHandler) {
  const auto ignore = [](Mutator& /*mutator*/, std::uint64_t /*count*/) {};
  EXPECT_THROW(SignalHandler(mutator, SIGURG, ignore), std::logic_error);
  const SignalHandler other{mutator, SIGWINCH, ignore};
  on_threads(mutator, 1, [](Mutator& own, int /*index*/) {
    EXPECT_THROW(RegisterLimit(own, REG_R14, SIGWINCH), std::logic_error);
  });
}

}  // namespace
}  // namespace thunkery::test

#endif

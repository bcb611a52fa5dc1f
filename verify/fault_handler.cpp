#include "verify/fault_handler.hpp"

#include <absl/strings/str_format.h>

#include <csignal>
#include <mutex>

#include "gc/heap_core.hpp"
#include "gc/memory/chunk_map.hpp"
#include "verify/backtrace.hpp"
#include "verify/debugger.hpp"
#include "verify/findings.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

struct sigaction previous_action {};

void pass_on(int signal, siginfo_t* info, void* context) {
  const auto handler = previous_action.sa_handler;
  const bool has_none =
      handler == SIG_DFL || handler == SIG_IGN;  // NOLINT(performance-no-int-to-ptr)
  if (has_none || (static_cast<unsigned>(previous_action.sa_flags) & SA_RESETHAND) != 0)
    std::signal(signal, SIG_DFL);
  if (has_none) {
    std::raise(signal);
  } else if ((previous_action.sa_flags & SA_SIGINFO) != 0) {
    previous_action.sa_sigaction(signal, info, context);
  } else {
    handler(signal);
  }
}

// The fault is in the embedder's use of a closure, not in the allocator, and the process is about
// to end. So this allocates, as a signal handler otherwise must not.
void on_fault(int signal, siginfo_t* info, void* context) {
  const Address address = address_of(info->si_addr);
  // A signal that a process sent has no address.
  const gc::Block* block = info->si_code > 0 ? gc::find_block(address) : nullptr;
  const auto ghost = block != nullptr ? block->chunk->heap->collector.quarantine().ghost_at(address)
                                      : std::nullopt;
  if (!ghost) return pass_on(signal, info, context);

  const gc::HeapCore& heap = *block->chunk->heap;
  Violation violation{
      .invariant = Invariant::stale_pointer,
      .closure = ghost->closure,
      .slot = address,
      .place = absl::StrFormat("a read or write of %#x", address),
      .problem = "it is in " + describe(*ghost),
      .collection = ghost->collection,
      .when = absl::StrFormat("in the mutator, after collection %d", heap.collection_number() - 1),
      .backtrace = symbolise(capture_interrupted(__builtin_return_address(0)))};
  if (ghost->closure != 0) describe_table(violation, ghost->info.header());
  Debugger::of(heap)->report(heap, {violation});
}

}  // namespace

void install_fault_handler() {
  static std::once_flag once;
  std::call_once(once, [] {
    sigaction(SIGSEGV, nullptr, &previous_action);
    struct sigaction action {};
    action.sa_sigaction = on_fault;
    // The host's handler runs as it would have: on its other stack, and with its own mask.
    action.sa_flags = SA_SIGINFO | (previous_action.sa_flags & (SA_ONSTACK | SA_NODEFER));
    action.sa_mask = previous_action.sa_mask;
    sigaction(SIGSEGV, &action, nullptr);
  });
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

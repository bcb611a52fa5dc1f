#include "gc/threads/helpers.hpp"

#include <pthread.h>

#include <csignal>
#include <new>
#include <thread>
#include <utility>

#include "closures/process/side_memory.hpp"
#include "closures/process/uncancellable.hpp"
#include "gc/threads/spin.hpp"
#include "thunkery/detail/chunk_map.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

// Never destroyed, since the threads outlive main.
alignas(Helpers) std::array<std::byte, sizeof(Helpers)> helpers_storage;

// Before any thread can fork. A child has none of the threads, and one may have held the mutex.
[[gnu::constructor(101)]] void make_helpers_for_each_process() {
  const auto make = [] { new (helpers_storage.data()) Helpers; };
  make();
  pthread_atfork(nullptr, nullptr, make);
}

Helpers& the_helpers() { return *std::launder(reinterpret_cast<Helpers*>(helpers_storage.data())); }

}  // namespace

Helpers* Helpers::hire(Job& job) noexcept {
  Helpers& helpers = the_helpers();
  const std::scoped_lock lock{helpers.mutex_};
  if (helpers.job_ != nullptr) return nullptr;
  helpers.job_ = &job;
  return &helpers;
}

void Helpers::call_one(std::size_t most) noexcept {
  std::unique_lock lock{mutex_};
  const std::size_t engaged = calls_ + working_;
  if (engaged >= most || (engaged == threads_ && !start_thread())) return;
  ++calls_;
  lock.unlock();
  called_.notify_one();
}

void Helpers::dismiss() noexcept {
  std::unique_lock lock{mutex_};
  calls_ = 0;
  lock.unlock();
  spin_until([&] { return working_ == 0; });
  lock.lock();
  returned_.wait(lock, [&] { return working_ == 0; });
  job_ = nullptr;
}

void Helpers::fault_in_ahead(Address start, std::size_t chunks) noexcept {
  Helpers& helpers = the_helpers();
  std::unique_lock lock{helpers.mutex_};
  if (helpers.threads_ == 0 && !helpers.start_thread()) return;
  helpers.next_ahead_ = start;
  helpers.chunks_ahead_ = chunks;
  lock.unlock();
  helpers.called_.notify_one();
}

void Helpers::stop_faulting_in() noexcept {
  const Uncancellable uncancellable;
  Helpers& helpers = the_helpers();
  std::unique_lock lock{helpers.mutex_};
  helpers.chunks_ahead_ = 0;
  const Address in_hand = helpers.faulting_;
  helpers.returned_.wait(lock, [&] { return in_hand == 0 || helpers.faulting_ != in_hand; });
}

bool Helpers::start_thread() {
  SidePtr<WorkList> work = make_uninitialized<WorkList>();
  if (work == nullptr) return false;
  // The thread inherits this mask, so none of the host's signals lands on it. Its own faults stay
  // unblocked, or Linux would end the process without calling the host's handler.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const std::size_t threads_before = threads_;
  try {
    std::thread{[this, owned = std::move(work)] { serve(*owned); }}.detach();
    ++threads_;
  } catch (const std::exception&) {
    // The collection goes on with fewer.
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return threads_ != threads_before;
}

void Helpers::serve(WorkList& work) {
  pthread_setname_np(pthread_self(), "thunkery-gc");
  std::unique_lock lock{mutex_};
  while (true) {
    called_.wait(lock, [&] { return calls_ != 0 || has_a_chunk_to_fault_in(); });
    if (calls_ == 0) {
      const Address chunk = faulting_ =
          std::exchange(next_ahead_, next_ahead_ + detail::chunk_size);
      --chunks_ahead_;
      lock.unlock();
      fault_in(chunk, detail::chunk_size);
      lock.lock();
      faulting_ = 0;
      returned_.notify_all();
      continue;
    }
    --calls_;
    ++working_;
    Job& job = *job_;
    lock.unlock();
    job.help(work);
    lock.lock();
    if (--working_ == 0) returned_.notify_all();
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc

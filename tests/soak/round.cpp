#include "tests/soak/round.hpp"

#include <csignal>
#include <deque>
#include <thread>

#include "tests/model/ballast.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

/// The model checks that nothing dies early. These check that what has died is noticed, once.
struct Mortal {
  /// Set once it has a finalizer, which frees it.
  std::optional<StablePointer> weak;
  std::atomic<int> finalized = 0;
  std::atomic<int> released = 0;
};

struct CountDeath : Function<1> {
  Mortal* mortal;
  Value call(Mutator& /*mutator*/, Value /*key*/) const {
    require(!mortal->weak->get().as<Ephemeron>()->key(), "a weak pointer outlasted its key");
    mortal->weak->free();
    ++mortal->finalized;
    return {};
  }
  static Code entry;
};
THUNKERY_FUNCTION(CountDeath)

void make_mortal(Mutator& mutator, Mortal& mortal) {
  const auto release = [](void* data) { ++static_cast<Mortal*>(data)->released; };
  const Root key{mutator, make_resource(mutator, &mortal, 100, release)};
  const Root weak{mutator, make_weak(mutator, key)};
  StablePointer stable{mutator.heap(), weak};
  absl::Cleanup on_failure = [&] { stable.free(); };
  const Value function = make<CountDeath>(mutator, &mortal);
  add_finalizer(mutator, key, function);
  std::move(on_failure).Cancel();
  mortal.weak = stable;
}

/// What one thread's closures point to outside the heap.
struct Member {
  Graph graph;
  std::deque<Mortal> mortals;
};

constexpr int burst = 20;

class Round {
 public:
  Round(const Crowd& crowd, Tally& tally) : crowd_{crowd}, tally_{tally} {}

  void run(Heap& heap) {
    const Statistics before = heap.statistics();
    pass_over_warnings(heap);
    Mutator mutator{heap};
    {
      const Handle exchange{heap, make_array(mutator, 8)};
      Choices choices{~crowd_.seed};
      const bool starts_full = can_take_ballast(heap.options()) && choices.one_in(2);
      const Handle<> ballast = starts_full ? make_ballast(mutator, choices) : Handle<>{heap};
      const ForeignCall outside{mutator};
      std::vector<std::jthread> threads;
      for (std::size_t index = 0; index < crowd_.threads; ++index)
        threads.emplace_back([&, index] { take_part(heap, exchange, index); });
    }
    require_empty(mutator);
    tally_.collections += heap.statistics().collections() - before.collections();
    tally_.steals += heap.statistics().steals - before.steals;
  }

  void check_mortals(bool all_have_died) const {
    for (const Member& member : members_) {
      for (const Mortal& mortal : member.mortals) {
        require(mortal.released == 1, "a resource was not released exactly once");
        const int due = mortal.weak ? 1 : 0;
        require(mortal.finalized <= due, "a finalizer ran too often");
        require(mortal.finalized == due || !all_have_died, "a finalizer never ran");
        tally_.finalizers += static_cast<std::uint64_t>(mortal.finalized);
      }
    }
  }

 private:
  /// Attaches a few times, so that threads come and go while others collect.
  void take_part(Heap& heap, const Handle<Ref<Array>>& exchange, std::size_t index) {
    mask_ticks(SIG_UNBLOCK);
    const absl::Cleanup mask = [] { mask_ticks(SIG_BLOCK); };
    Choices choices{crowd_.seed + index};
    for (std::size_t visits = 1 + choices.below(3); visits > 0; --visits) {
      try {
        Mutator mutator{heap};
        ++tally_.mutators;
        visit(mutator, exchange, index, choices);
      } catch (const HeapExhausted&) {
        ++tally_.exhaustions;
      }
    }
  }

  void visit(Mutator& mutator, const Handle<Ref<Array>>& exchange, std::size_t index,
             Choices& choices) {
    Member& member = members_[index];
    RandomMutator random{mutator, member.graph, Choices{choices.bits()}, crowd_.scale, &exchange};
    std::uint64_t ticks = 0;
    SignalHandler timer{mutator, crowd_.first_signal + static_cast<int>(index),
                        [&](Mutator& self, std::uint64_t count) {
                          ticks += count;
                          self.preempt();
                          make_mortal(self, member.mortals.emplace_back());
                        }};
    // Under `stress` the handler collects, and would leave no time for anything else.
    const int slowness = mutator.heap().options().stress != 0 ? 20 : 1;
    timer.set_interval(slowness * std::chrono::microseconds{choices.one_of({500, 2000, 10'000})});
    for (std::size_t bursts = 1 + crowd_.steps / (crowd_.threads * 2 * burst); bursts > 0;
         --bursts) {
      random.run(burst);
      make_mortal(mutator, member.mortals.emplace_back());
      if (choices.one_in(20)) foreign_call(mutator, [&] { require_sound(mutator.heap()); });
    }
    tally_.exhaustions += static_cast<std::uint64_t>(random.exhaustions());

    timer.set_interval({});
    const std::uint64_t received = timer.received();
    // The model's own handler may be due, and may throw.
    mutator.set_interrupt_handler({});
    poll(mutator);
    require(ticks >= received && ticks <= timer.received(), "a tick was lost or invented");
    tally_.ticks += ticks;
  }

  Crowd crowd_;
  Tally& tally_;
  std::vector<Member> members_{crowd_.threads};
};

}  // namespace

void mask_ticks(int how) {
  sigset_t ticks;
  sigemptyset(&ticks);
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) sigaddset(&ticks, signal);
  pthread_sigmask(how, &ticks, nullptr);
}

void run_round(const Crowd& crowd, const Options& options, Tally& tally) {
  Round round{crowd, tally};
  {
    Heap heap{options};
    round.run(heap);
  }
  round.check_mortals(!options.conservative);
}

void run_round(const Crowd& crowd, Heap& heap, Tally& tally) {
  Round round{crowd, tally};
  round.run(heap);
  round.check_mortals(true);
}

}  // namespace thunkery::test

// The random mutator's CAFs and SRTs. A CAF's value has a new identity if it was computed again.
#include <bitset>

#include "tests/model/api.hpp"
#include "tests/model/permanent.hpp"
#include "tests/model/random_mutator.hpp"
#include "tests/model/scripted.hpp"

namespace thunkery::test {
namespace {

struct Constant : Thunk {
  Int length;
  Value compute(Mutator& mutator) const { return range(mutator, 1, length); }
  static Code entry;
};
THUNKERY_THUNK(Constant)

/// Keeps a CAF through its SRT alone.
struct CafUser : Function<1> {
  static Value call(Mutator& /*mutator*/, Value argument) { return argument; }
  static Code entry;
};
THUNKERY_FUNCTION(CafUser)

constexpr std::size_t caf_count = 4;
constexpr std::size_t code_count = 4;
using CafSet = std::bitset<caf_count>;

struct Cafs {
  Cafs() {
    for (std::size_t i = 0; i < caf_count; ++i) {
      each[i] = make_static<Constant>(static_cast<Int>(i + 1));
      named[i] = i % 2 == 0 ? each[i] : make_static<Two>(Value{}, each[i]);
    }
  }

  Value lasting = make_static<Constant>(10);
  Srt of_the_user{CafUser::entry, {&lasting}};
  std::array<Value, caf_count> each;
  /// What SRTs name: the CAF, or a static that points to it.
  std::array<Value, caf_count> named;
};

const Cafs& cafs() {
  static const Cafs made;
  return made;
}

std::uint64_t identity_of_caf(Api api, Value caf, std::size_t length) {
  const Value list = api.force(caf);
  require(static_cast<std::size_t>(workloads::sum(list.as<workloads::Cons>())) ==
              length * (length + 1) / 2,
          "a CAF differs");
  return api.identity(list);
}

/// Code that is no closure's or frame's, so it is alive only while it runs. It runs the script of
/// the frame on top.
Step bare_code(Mutator& mutator, Value value) {
  return (*pop<ScriptedFrame>(mutator).script)(value);
}

constexpr std::array<Code*, code_count> codes{ScriptedThunk::entry, ScriptedFunction::entry,
                                              ScriptedFrame::entry, bare_code};

/// The model of the SRT of one of those.
struct SrtModel {
  CafSet statics;
  std::bitset<code_count> other_code;
};

Owned make_srt(Code* code, const SrtModel& model, bool in_c) {
  std::vector<const Value*> statics;
  std::vector<const thk_value*> c_statics;
  for (std::size_t i = 0; i < caf_count; ++i) {
    if (!model.statics[i]) continue;
    statics.push_back(&cafs().named[i]);
    c_statics.push_back(c_values(statics.back()));
  }
  std::vector<Code*> others;
  std::vector<thk_code*> c_others;
  for (std::size_t i = 0; i < code_count; ++i) {
    if (!model.other_code[i]) continue;
    others.push_back(codes[i]);
    c_others.push_back(detail::to_c(codes[i]));
  }
  if (!in_c) return std::make_shared<Srt>(code, statics, others);
  return owned(thk_srt_create(detail::to_c(code), c_statics.data(), c_statics.size(),
                              c_others.data(), c_others.size()),
               thk_srt_destroy);
}

CafSet reached_from(std::size_t code, std::array<SrtModel, code_count>& unvisited) {
  const SrtModel model = std::exchange(unvisited[code], {});
  CafSet reached = model.statics;
  for (std::size_t i = 0; i < code_count; ++i) {
    if (model.other_code[i]) reached |= reached_from(i, unvisited);
  }
  return reached;
}

}  // namespace

void RandomMutator::use_the_caf() {
  const Value caf = cafs().lasting;
  const bool was_kept = held_caf_.get().is_pointer();
  const auto native = set_while_in_scope(can_suspend_, false);
  held_caf_ = Value{};
  const Root kept{mutator_, caf};
  const std::uint64_t before = std::exchange(caf_identity_, identity_of_caf(api(), caf, 10));
  require(!was_kept || caf_identity_ == before, "a live CAF was reset");
  if (!one_in(3)) held_caf_ = one_in(2) ? caf : make<CafUser>(mutator_);
}

/// Gives some code random SRTs, and has a major collection find one piece of it alive.
void RandomMutator::follow_srts() {
  std::array<SrtModel, code_count> models;
  std::vector<Owned> tables;
  for (std::size_t code = 0; code < code_count; ++code) {
    for (std::size_t i = 0; i < caf_count; ++i) models[code].statics[i] = one_in(3);
    for (std::size_t i = 0; i < code_count; ++i) models[code].other_code[i] = one_in(4);
    tables.push_back(make_srt(codes[code], models[code], in_c()));
  }
  const std::size_t live_code = below(code_count);
  CafSet reached = reached_from(live_code, models);

  // Such a pointer keeps the CAF in every heap.
  const std::size_t exported = is_alone() ? below(4 * caf_count) : caf_count;
  if (exported < caf_count) reached.set(exported);
  void* const stable =
      api().make_static_stable(exported < caf_count ? cafs().named[exported] : Value{});
  const absl::Cleanup free_it = [&] { api().free_stable(stable); };

  // Any ambiguous word could keep a dead closure that has one of those pieces of code, and so could
  // a handler frame of an operation that this one is nested in.
  const bool is_exact = is_alone() && nesting_ == 0 && !heap_.options().conservative;
  if (is_exact) pop_ambiguous_roots(0, true);

  const Script check = [&](Value /*ignored*/) {
    std::array<Value, caf_count> rooted = cafs().each;
    const ExternalRoots roots{heap_, "CAFs", rooted};
    std::array<std::uint64_t, caf_count> before{};
    for (std::size_t i = 0; i < caf_count; ++i)
      before[i] = identity_of_caf(api(), rooted[i], i + 1);
    rooted.fill({});
    api().collect(Collection::major);
    rooted = cafs().each;
    for (std::size_t i = 0; i < caf_count; ++i) {
      const bool was_kept = identity_of_caf(api(), rooted[i], i + 1) == before[i];
      require(was_kept || !reached[i], "a CAF that an SRT reaches was reset");
      require(!was_kept || reached[i] || !is_exact, "a CAF that nothing reaches was kept");
    }
    return api().return_value(Value{});
  };
  const Script pass = [&](Value value) { return api().return_value(value); };

  Root holder{mutator_};
  api().run([&] {
    if (codes[live_code] == ScriptedThunk::entry) {
      holder = make<ScriptedThunk>(mutator_, &pass, Value{});
    } else if (codes[live_code] == ScriptedFunction::entry) {
      holder = make<ScriptedFunction>(mutator_, &pass);
    } else if (codes[live_code] == ScriptedFrame::entry) {
      push<ScriptedFrame>(mutator_, &pass);
    } else {
      push<ScriptedFrame>(mutator_, &check);
      return Step{bare_code, Value{}};
    }
    return check(Value{});
  });
}

}  // namespace thunkery::test

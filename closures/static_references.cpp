#include "closures/static_references.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "closures/process/lasting.hpp"
#include "closures/process/locks.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

void StaticReferences::add(Code* code, const Srt& table) {
  const auto lock = hold(ProcessLock::static_references);
  tables_.emplace(code, &table);
}

void StaticReferences::remove(Code* code, const Srt& table) {
  const auto lock = hold(ProcessLock::static_references);
  const auto [first, last] = tables_.equal_range(code);
  tables_.erase(std::find(first, last, Entry{code, &table}));
}

void StaticReferences::visit_tables_of(Code* code, absl::FunctionRef<void(const Srt&)> visit) {
  const auto lock = hold(ProcessLock::static_references);
  const auto [first, last] = tables_.equal_range(code);
  std::for_each(first, last, [&](const Entry& entry) { visit(*entry.second); });
}

void StaticReferences::visit_all_tables(absl::FunctionRef<void(const Srt&)> visit) {
  const auto lock = hold(ProcessLock::static_references);
  for (const Entry& entry : tables_) visit(*entry.second);
}

Value* StaticReferences::add_root(Value value) {
  SidePtr<Value> slot = make_side<Value>(value);
  const auto lock = hold(ProcessLock::static_references);
  roots_.insert(slot.get());
  return slot.release();
}

bool StaticReferences::remove_root(Value* slot) {
  const auto lock = hold(ProcessLock::static_references);
  if (roots_.erase(slot) == 0) return false;
  SideFree{}(slot);
  return true;
}

bool StaticReferences::has_root(Value* slot) {
  const auto lock = hold(ProcessLock::static_references);
  return roots_.contains(slot);
}

void StaticReferences::visit_roots(absl::FunctionRef<void(const Value&)> visit) {
  const auto lock = hold(ProcessLock::static_references);
  for (const Value* root : roots_) visit(*root);
}

StaticReferences& static_references() {
  static constinit Lasting<StaticReferences> references;
  return *references;
}

Srt::Srt(Code* code, std::vector<const Value*> statics, std::vector<Code*> other_code)
    : code_{code}, statics_{std::move(statics)}, other_code_{std::move(other_code)} {
  if (code == nullptr) throw std::invalid_argument{"thunkery: an Srt was given no code"};
  if (std::count(statics_.begin(), statics_.end(), nullptr) != 0) {
    throw std::invalid_argument{"thunkery: an Srt was given a null pointer for a static"};
  }
  static_references().add(code, *this);
}

Srt::~Srt() { static_references().remove(code_, *this); }

}  // namespace thunkery::inline THUNKERY_VARIANT

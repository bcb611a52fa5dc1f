// What keeps CAFs alive from outside every heap: SRTs, and stable pointers to statics.
#pragma once

#include <absl/functional/function_ref.h>

#include <map>

#include "closures/process/side_memory.hpp"
#include "thunkery/srt.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// Any thread may use it. A visitor must not.
class StaticReferences {
 public:
  void add(Code* code, const Srt& table);
  void remove(Code* code, const Srt& table);
  /// A toolchain that folds equal code gives one address several tables.
  void visit_tables_of(Code* code, absl::FunctionRef<void(const Srt&)> visit);
  void visit_all_tables(absl::FunctionRef<void(const Srt&)> visit);

  Value* add_root(Value value);
  /// Both are false if the slot is not one of these.
  bool remove_root(Value* slot);
  bool has_root(Value* slot);
  void visit_roots(absl::FunctionRef<void(const Value&)> visit);

 private:
  using Entry = std::pair<Code* const, const Srt*>;

  std::multimap<Code*, const Srt*, std::less<>, SideAllocator<Entry>> tables_;
  SideSet<Value*> roots_;
};

StaticReferences& static_references();

}  // namespace thunkery::inline THUNKERY_VARIANT

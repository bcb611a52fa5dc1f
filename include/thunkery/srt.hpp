// Static reference tables: which CAFs a piece of code may still use.
#pragma once

#include <vector>

#include "thunkery/info_table.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Says that `code` may use some static closures, and may run, push or allocate some other code:
///
///   const Srt next_srt{Next::entry, {&primes}, {AfterNext::entry}};
///
/// While that code is running, or is the entry of a live function, thunk or frame, the CAFs that
/// it reaches in this way keep their values. One that is left out is safe to use, but may be
/// computed again. The variables are read at each major collection, and must outlive the table.
class Srt {
 public:
  /// Needs no heap, so it works before main.
  Srt(Code* code, std::vector<const Value*> statics, std::vector<Code*> other_code = {});
  ~Srt();
  Srt(const Srt&) = delete;
  Srt& operator=(const Srt&) = delete;

  [[nodiscard]] const std::vector<const Value*>& statics() const { return statics_; }
  [[nodiscard]] const std::vector<Code*>& other_code() const { return other_code_; }

 private:
  Code* code_;
  std::vector<const Value*> statics_;
  std::vector<Code*> other_code_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop

// Selector thunks, when the program forces one before the collector has.
#include <absl/strings/str_format.h>

#include <stdexcept>

#include "thunkery/runtime_table.hpp"
#include "thunkery/thunk.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

struct SelectFrame : Frame {
  Word index;
  static Code entry;
};

THUNKERY_ENTRY(SelectFrame, mutator, selectee) {
  return evaluate(mutator, field(selectee, pop<SelectFrame>(mutator).index));
}

}  // namespace

Step detail::Selector::compute(Mutator& mutator) {
  return field == whole ? evaluate(mutator, selectee)
                        : evaluate_for<SelectFrame>(mutator, selectee, field);
}

THUNKERY_THUNK(detail::Selector)

void detail::throw_bad_selector(std::size_t field) {
  throw std::out_of_range{absl::StrFormat(
      "thunkery: a selector cannot take field %d; the last is %d", field, Selector::whole - 1)};
}

}  // namespace thunkery::inline THUNKERY_VARIANT

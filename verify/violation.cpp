// The name and the usual cause of each invariant's failure.
#include <absl/strings/str_format.h>

#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

struct Explanation {
  std::string_view name;
  std::string_view cause;
};

Explanation explain(Invariant invariant) {
  switch (invariant) {
    case Invariant::null_pointer:
      return {"null-pointer", "zeroed memory was used as a value; an empty Value is an immediate"};
    case Invariant::wild_pointer:
      return {"wild-pointer",
              "raw bits were stored where a value belongs, or a static was never registered"};
    case Invariant::stale_pointer:
      return {"stale-pointer",
              "the pointer was held across a safe point in no root; use Root or keeping()"};
    case Invariant::interior_pointer:
      return {"interior-pointer",
              "pointer arithmetic, or a pointer in no root whose memory has been reused"};
    case Invariant::foreign_pointer:
      return {"foreign-pointer", "a value from one heap was used with the mutator of another"};
    case Invariant::wrong_tag:
      return {"wrong-tag",
              "the pointer was built by hand, read as the wrong constructor, or is stale and its "
              "memory has been reused"};
    case Invariant::missed_barrier:
      return {"missed-barrier",
              "the slot was written directly or by memcpy; use store(), copy() or fill()"};
    case Invariant::invalid_header:
      return {
          "invalid-header",
          "a write past the end of the closure before it, or a table that was never registered"};
    case Invariant::forwarding_header:
      return {"forwarding-header",
              "an odd word, such as an immediate, was written over the header"};
    case Invariant::closure_overrun:
      return {"closure-overrun", "its length or its header was overwritten"};
    case Invariant::misaligned_closure:
      return {"misaligned-closure", "it was placed by hand, without the padding that it needs"};
    case Invariant::static_points_into_heap:
      return {"static-points-into-heap", "a static closure was written to; they are immutable"};
    case Invariant::blackhole_owner:
      return {"blackhole-owner",
              "a thunk's state was written directly, or an update frame was popped by hand"};
    case Invariant::indirection_cycle:
      return {"indirection-cycle", "a thunk's state was written directly"};
    case Invariant::invalid_partial_application:
      return {"invalid-partial-application",
              "its fields were written to, or the arity of its function was changed"};
    case Invariant::invalid_srt:
      return {"invalid-srt",
              "the variable holds a heap closure, which needs a Handle, or it has been destroyed"};
    case Invariant::side_record:
      return {"side-record", "a stack or a resource was copied, built by hand or written to"};
    case Invariant::block_accounting:
      return {"block-accounting", "a fault in Thunkery itself, or a stray write into its tables"};
  }
  __builtin_unreachable();
}

}  // namespace

std::string_view name(Invariant invariant) { return explain(invariant).name; }

std::string to_string(const Violation& violation) {
  const Explanation explanation = explain(violation.invariant);
  return absl::StrFormat("heap corruption: %s\n  where   %s\n  what    %s\n%s  cause   %s\n",
                         explanation.name, violation.place, violation.problem,
                         violation.when.empty() ? "" : "  when    " + violation.when + "\n",
                         explanation.cause);
}

}  // namespace thunkery::inline THUNKERY_VARIANT

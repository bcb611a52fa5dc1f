// The exact check of a whole heap.
#pragma once

#include <optional>
#include <vector>
#include "gc/heap_core.hpp"
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

enum class Warnings : bool { unwanted, wanted };

/// Requires a Pause. The violations lack only their moment and their backtraces.
std::vector<Violation> verify_core(gc::HeapCore& heap, Warnings warnings);

/// A Pause, unless the caller is a violation handler and so has one already.
class Inspection {
 public:
  explicit Inspection(gc::HeapCore& heap);

 private:
  std::optional<gc::Pause> pause_;
};

/// What the calling thread must give a Pause.
gc::Attachment* inside_attachment(const gc::HeapCore& heap);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

// The verifier, and looking into a heap.
#pragma once

#include "thunkery/c/heap.h"

THK_BEGIN_DECLARATIONS

/// It lasts until the function that is given it returns.
typedef struct thk_violation {
  /// Such as "missed-array-barrier".
  const char* invariant;
  bool is_warning;
  uintptr_t closure;
  uintptr_t slot;
  /// The whole report, in each form.
  const char* text;
  const char* json;
} thk_violation;

typedef void thk_reporter(const thk_violation* violation, void* data);

/// Checks the heap now, and shows each violation to `report` unless that is null. True if it ran
/// and found nothing worse than warnings.
bool thk_verify(thk_heap* heap, thk_reporter* report, void* data);

/// Takes the place of printing. If it returns from anything but warnings, the process aborts.
bool thk_set_violation_handler(thk_heap* heap, thk_reporter* report, void* data);

/// Neither can fault.
bool thk_looks_like_info_ptr(thk_word word);
bool thk_looks_like_closure_ptr(thk_value value);

// Each gives text to pass to free(). A path has a line for each step.
char* thk_show(thk_value value, size_t depth);
char* thk_to_graphviz(thk_value value, size_t depth);
char* thk_retaining_path(thk_heap* heap, thk_value value);

THK_END_DECLARATIONS

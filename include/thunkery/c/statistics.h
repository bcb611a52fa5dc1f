// Statistics, and what a profile needs from an interpreter.
#pragma once

#include "thunkery/c/heap.h"
#include "thunkery/core/report.h"

THK_BEGIN_DECLARATIONS

/// Reads one number of statistics.hpp by its name, such as "allocated_bytes" or
/// "minor_pauses.p99". Times are nanoseconds.
bool thk_statistic(thk_heap* heap, const char* name, uint64_t* value);

typedef enum thk_format { THK_TEXT, THK_JSON } thk_format;

// Each gives text to pass to free().
char* thk_format_statistics(thk_heap* heap, thk_format format);
char* thk_format_report(const thk_collection_report* report, thk_format format);

/// It is called at the end of each collection, while all threads are stopped, so it may use nothing
/// of the heap but its statistics. Null removes it.
bool thk_set_collection_listener(thk_heap* heap,
                                 void (*listener)(const thk_collection_report* report, void* data),
                                 void* data);

typedef struct thk_frame_sink thk_frame_sink;

/// Gives `profile` an interpreter's own calls in place of the native ones. It passes them to
/// thk_add_frame(), innermost first, until that returns false. It runs inside an allocation, so it
/// may read closures, but must not reach a safe point. Null removes it.
bool thk_set_frame_walker(thk_mutator* mutator, void (*walker)(thk_frame_sink* sink, void* data),
                          void* data);
/// `file` may be null, and `line` 0.
bool thk_add_frame(thk_frame_sink* sink, const char* function, const char* file, int line);

THK_END_DECLARATIONS

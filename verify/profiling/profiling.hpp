// The observers that write down what a heap does.
#pragma once

#include <memory>

#include "gc/collect/observer.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

// Each opens its file at once, and throws OptionError if it cannot.

enum class Format : bool { text, json };

std::unique_ptr<gc::Observer> make_summary(const std::string& path, Format format);
std::unique_ptr<gc::Observer> make_log(const std::string& path, Format format);
std::unique_ptr<gc::Observer> make_census(const Options& options);
std::unique_ptr<gc::Observer> make_profiler(const Options& options);
std::unique_ptr<gc::Observer> make_timeline(const gc::HeapCore& heap);

/// Ends the heap's observation if the process exits first.
std::unique_ptr<gc::Observer> make_exit_watch(gc::HeapCore& heap);

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

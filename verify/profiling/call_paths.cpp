#include "verify/profiling/call_paths.hpp"

#include <algorithm>
#include <array>

#include "verify/backtrace.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

constexpr std::size_t most_calls = 128;

void add_once(std::vector<const void*>& calls, const void* call) {
  if (std::find(calls.rbegin(), calls.rend(), call) == calls.rend()) calls.push_back(call);
}

}  // namespace

const CallPaths::Path& CallPaths::capture(const Mutator::FrameWalker& walker) {
  Path path{.calls = {}, .is_native = !walker};
  path.calls.reserve(most_calls / 4);
  if (path.is_native) {
    std::array<void*, most_calls> buffer;
    for (const void* call : verifier::capture_backtrace(buffer)) add_once(path.calls, call);
  } else {
    std::size_t count = 0;
    walker([&](SourceFrame frame) {
      if (count == most_calls) return false;
      const std::scoped_lock lock{mutex_};
      add_once(path.calls, &*source_frames_.emplace(frame.function, frame.file, frame.line).first);
      return ++count < most_calls;
    });
  }
  const std::scoped_lock lock{mutex_};
  return *paths_.insert(path).first;
}

void CallPaths::locate(const Path& path, PprofWriter& profile,
                       std::vector<std::uint64_t>& locations) {
  const std::scoped_lock lock{mutex_};
  bool is_in_library = path.is_native;
  for (const void* call : path.calls) {
    const auto [entry, is_new] = located_.try_emplace(call);
    auto& [symbol, location] = entry->second;
    if (is_new && path.is_native) symbol = verifier::caller_at(call);
    is_in_library = is_in_library && verifier::is_in_library(symbol);
    if (is_in_library) continue;
    if (location == 0 && path.is_native) location = profile.add_native_location(symbol);
    if (location == 0) {
      const auto& [function, file, line] = *static_cast<const OwnedFrame*>(call);
      location = profile.add_location({function, file, line});
    }
    locations.push_back(location);
    if (symbol.name == "main") break;
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

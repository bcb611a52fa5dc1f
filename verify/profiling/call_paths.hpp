// The calls that led to samples, each kept once.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "closures/process/side_memory.hpp"
#include "verify/profiling/pprof.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

/// Any thread may use it.
class CallPaths {
 public:
  /// Innermost first. A call that recurs is kept only once, or a recursion would make a new path
  /// for each sample.
  struct Path {
    /// Return addresses, or else the addresses of entries in `source_frames_`.
    std::vector<const void*> calls;
    bool is_native;

    friend bool operator==(const Path&, const Path&) = default;
    template <class Hash>
    // NOLINTNEXTLINE(readability-identifier-naming)
    friend Hash AbslHashValue(Hash hash, const Path& path) {
      return Hash::combine(std::move(hash), path.calls);
    }
  };

  /// Of the calling thread: by `walker`, or natively if that is empty.
  const Path& capture(const Mutator::FrameWalker& walker);

  /// Appends the path's locations, and adds to the profile those that it does not yet have.
  void locate(const Path& path, PprofWriter& profile, std::vector<std::uint64_t>& locations);

 private:
  using OwnedFrame = std::tuple<std::string, std::string, int>;
  struct Located {
    Symbol symbol;
    std::uint64_t location = 0;
  };

  std::mutex mutex_;
  SideSet<Path> paths_;
  SideSet<OwnedFrame> source_frames_;
  SideMap<const void*, Located> located_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

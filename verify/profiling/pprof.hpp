// A profile in pprof's format.
#pragma once

#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <string>
#include <string_view>

#include "closures/process/side_memory.hpp"
#include "closures/process/symbols.hpp"
#include "thunkery/mutator.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

class PprofWriter {
 public:
  struct Measure {
    std::string_view name;
    std::string_view unit;
  };

  /// The first measure is the one that a viewer opens with.
  PprofWriter(std::span<const Measure> measures, std::uint64_t bytes_per_sample);

  // Each returns the number of a new location.
  std::uint64_t add_location(SourceFrame frame);
  std::uint64_t add_native_location(const Symbol& symbol);

  /// The locations are innermost first, and there is a value for each measure.
  void add_sample(std::span<const std::uint64_t> locations, std::span<const std::uint64_t> values);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::uint64_t add_location(SourceFrame frame, std::uint64_t mapping, Address address);
  void add_measure(std::uint32_t field, Measure measure);
  std::uint64_t mapping_of(const std::string& object);
  std::uint64_t index_of(std::string_view text);

  std::string bytes_;
  protozero::pbf_writer profile_{bytes_};
  SideMap<std::string, std::uint64_t> strings_;
  SideMap<std::string, std::uint64_t> mappings_;
  std::uint64_t locations_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

#include "verify/profiling/pprof.hpp"

#include <cerrno>
#include <initializer_list>
#include <utility>

#include "verify/backtrace.hpp"
#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

// The numbers of the fields in profile.proto.
// NOLINTBEGIN(readability-identifier-naming)
namespace field {
enum Profile : std::uint32_t {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string_table,
  period_type = 11,
  period,
  default_sample_type = 14
};
enum ValueType : std::uint32_t { type = 1, unit };
enum Sample : std::uint32_t { location_ids = 1, values };
enum Mapping : std::uint32_t { id = 1, memory_limit = 3, object = 5, has_functions = 7 };
enum Location : std::uint32_t { mapping_id = 2, address, lines };
enum Line : std::uint32_t { function_id = 1, line };
enum Function : std::uint32_t { name = 2, file = 4 };
}  // namespace field
// NOLINTEND(readability-identifier-naming)

std::string message_of(std::initializer_list<std::pair<std::uint32_t, std::uint64_t>> numbers) {
  std::string bytes;
  protozero::pbf_writer message{bytes};
  for (const auto& [field, number] : numbers) message.add_uint64(field, number);
  return bytes;
}

}  // namespace

PprofWriter::PprofWriter(std::span<const Measure> measures, std::uint64_t bytes_per_sample) {
  index_of("");
  for (const Measure measure : measures) add_measure(field::sample_type, measure);
  // The first mapping is the program's.
  mapping_of(program_invocation_name);
  add_measure(field::period_type, {"space", "bytes"});
  profile_.add_uint64(field::period, bytes_per_sample);
  profile_.add_uint64(field::default_sample_type, index_of(measures.front().name));
}

void PprofWriter::add_measure(std::uint32_t field, Measure measure) {
  profile_.add_message(field, message_of({{field::type, index_of(measure.name)},
                                          {field::unit, index_of(measure.unit)}}));
}

std::uint64_t PprofWriter::add_location(SourceFrame frame) { return add_location(frame, 0, 0); }

// A mapping of all addresses tells pprof that they are as the file has them.
std::uint64_t PprofWriter::mapping_of(const std::string& object) {
  const auto [mapping, is_new] = mappings_.try_emplace(object, mappings_.size() + 1);
  if (is_new) {
    profile_.add_message(field::mapping, message_of({{field::id, mapping->second},
                                                     {field::memory_limit, UINT64_MAX},
                                                     {field::object, index_of(object)},
                                                     {field::has_functions, 1}}));
  }
  return mapping->second;
}

std::uint64_t PprofWriter::add_native_location(const Symbol& symbol) {
  // A compiler names the parts and copies of a C function "name.cold" and so on.
  const std::string whole = symbol.name.substr(0, symbol.name.find('.'));
  const std::string name =
      whole.empty() ? verifier::describe(symbol) : verifier::without_variant(whole);
  return add_location({name}, mapping_of(symbol.object), symbol.offset);
}

// Each has a function of its own, with the same number: viewers merge functions by name.
std::uint64_t PprofWriter::add_location(SourceFrame frame, std::uint64_t mapping, Address address) {
  const std::uint64_t id = ++locations_;
  profile_.add_message(field::function, message_of({{field::id, id},
                                                    {field::name, index_of(frame.function)},
                                                    {field::file, index_of(frame.file)}}));
  std::string location =
      message_of({{field::id, id}, {field::mapping_id, mapping}, {field::address, address}});
  protozero::pbf_writer{location}.add_message(
      field::lines, message_of({{field::function_id, id}, {field::line, frame.line}}));
  profile_.add_message(field::location, location);
  return id;
}

void PprofWriter::add_sample(std::span<const std::uint64_t> locations,
                             std::span<const std::uint64_t> values) {
  protozero::pbf_writer sample{profile_, field::sample};
  sample.add_packed_uint64(field::location_ids, locations.begin(), locations.end());
  sample.add_packed_uint64(field::values, values.begin(), values.end());
}

std::uint64_t PprofWriter::index_of(std::string_view text) {
  const auto [entry, is_new] = strings_.try_emplace(std::string{text}, strings_.size());
  if (is_new) profile_.add_string(field::string_table, entry->first);
  return entry->second;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

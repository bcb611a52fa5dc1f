#include "gc/statistics/fields.hpp"

#include <array>
#include <nlohmann/json.hpp>

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

#define THUNKERY_FIELD(name) \
  std::pair<const char*, std::uint64_t> { #name, from.name }

nlohmann::ordered_json object_of(const auto& fields) {
  nlohmann::ordered_json object;
  for (const auto& [name, value] : fields) object[name] = value;
  return object;
}

nlohmann::ordered_json summarise(const Pauses& pauses) {
  auto histogram = nlohmann::ordered_json::array();
  for (const auto& [bound, count] : pauses.histogram()) histogram.push_back({bound.count(), count});
  return {{"count", pauses.count()},
          {"total", pauses.total.count()},
          {"median", pauses.percentile(0.5).count()},
          {"p90", pauses.percentile(0.9).count()},
          {"p99", pauses.percentile(0.99).count()},
          {"longest", pauses.longest.count()},
          {"histogram", histogram}};
}

nlohmann::ordered_json summarise(const Statistics& from) {
  const std::array counters{THUNKERY_FIELD(minor_collections),
                            THUNKERY_FIELD(major_collections),
                            THUNKERY_FIELD(promotions_in_place),
                            THUNKERY_FIELD(parallel_collections),
                            THUNKERY_FIELD(steals),
                            THUNKERY_FIELD(stops_given_up),
                            THUNKERY_FIELD(allocated_bytes),
                            THUNKERY_FIELD(copied_bytes),
                            THUNKERY_FIELD(marked_bytes),
                            THUNKERY_FIELD(promoted_in_place_bytes),
                            THUNKERY_FIELD(reused_hole_bytes),
                            THUNKERY_FIELD(frames_scanned),
                            THUNKERY_FIELD(remembered_slots_scanned),
                            THUNKERY_FIELD(ambiguous_roots),
                            THUNKERY_FIELD(selectors_evaluated),
                            THUNKERY_FIELD(ephemerons_examined),
                            THUNKERY_FIELD(identities_examined),
                            THUNKERY_FIELD(cafs_reset),
                            THUNKERY_FIELD(live_bytes),
                            THUNKERY_FIELD(peak_live_bytes),
                            THUNKERY_FIELD(footprint_bytes),
                            THUNKERY_FIELD(peak_footprint_bytes),
                            THUNKERY_FIELD(max_footprint_bytes),
                            THUNKERY_FIELD(pinned_hole_bytes),
                            THUNKERY_FIELD(nursery_bytes),
                            THUNKERY_FIELD(external_bytes),
                            THUNKERY_FIELD(permanent_bytes)};
  static_assert(sizeof(Counters) == std::tuple_size_v<decltype(counters)> * sizeof(std::uint64_t),
                "One is missing.");
  nlohmann::ordered_json object = object_of(counters);
  object["elapsed"] = from.elapsed.count();
  object["collection_time"] = from.collection_time.count();
  object["longest_pause"] = from.longest_pause.count();
  object["minor_pauses"] = summarise(from.minor_pauses);
  object["major_pauses"] = summarise(from.major_pauses);
  return object;
}

}  // namespace

const char* gc::name_of(thk_extent extent) {
  return std::array{"promotion", "minor", "major", "compaction"}.at(extent);
}

nlohmann::ordered_json gc::fields_of(const CollectionReport& report) {
  const CollectionReport& from = report;
  nlohmann::ordered_json object{{"extent", name_of(report.extent)}};
  object.update(object_of(std::array{
      THUNKERY_FIELD(number), THUNKERY_FIELD(workers), THUNKERY_FIELD(start_ns),
      THUNKERY_FIELD(stopping_ns), THUNKERY_FIELD(pause_ns), THUNKERY_FIELD(allocated_bytes),
      THUNKERY_FIELD(copied_bytes), THUNKERY_FIELD(marked_bytes), THUNKERY_FIELD(used_bytes_before),
      THUNKERY_FIELD(used_bytes_after), THUNKERY_FIELD(live_bytes), THUNKERY_FIELD(nursery_bytes),
      THUNKERY_FIELD(footprint_bytes)}));
  return object;
}

#undef THUNKERY_FIELD

std::vector<std::pair<std::string, std::uint64_t>> named_counters(const Statistics& statistics) {
  std::vector<std::pair<std::string, std::uint64_t>> all;
  const nlohmann::ordered_json object = summarise(statistics);
  for (const auto& field : object.items()) {
    for (const auto& part : field.value().items()) {
      if (!part.value().is_number()) continue;
      all.emplace_back(field.key() + (part.key().empty() ? "" : ".") + part.key(), part.value());
    }
  }
  return all;
}

std::string to_json(const Statistics& statistics) { return summarise(statistics).dump(); }

std::string to_json(const CollectionReport& report) { return gc::fields_of(report).dump(); }

}  // namespace thunkery::inline THUNKERY_VARIANT

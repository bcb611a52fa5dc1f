// c/statistics.h.
#include <absl/strings/escaping.h>

#include "gc/c/conversions.hpp"

struct thk_frame_sink {
  const std::function<bool(thunkery::SourceFrame)>& add;
};

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

char* formatted(const auto& subject, thk_format format) {
  return to_c_string(format == THK_JSON ? to_json(subject) : to_string(subject));
}

}  // namespace

THK_BEGIN_DECLARATIONS

bool thk_statistic(thk_heap* heap, const char* name, uint64_t* value) {
  return called_from_c<bool>([&] {
    for (const auto& [known, count] : named_counters(checked(heap).statistics())) {
      if (known == text_or_empty(name)) return static_cast<void>(*value = count);
    }
    throw std::invalid_argument{
        absl::StrFormat("thunkery: there is no statistic \"%s\"",
                        absl::CHexEscape(std::string{text_or_empty(name)}))};
  });
}

char* thk_format_statistics(thk_heap* heap, thk_format format) {
  return called_from_c<char*>([&] { return formatted(checked(heap).statistics(), format); });
}

char* thk_format_report(const thk_collection_report* report, thk_format format) {
  return called_from_c<char*>([&] { return formatted(*given(report, "a report"), format); });
}

bool thk_set_collection_listener(thk_heap* heap,
                                 void (*listener)(const thk_collection_report*, void*),
                                 void* data) {
  return called_from_c<bool>([&] {
    if (listener == nullptr) return checked(heap).set_collection_listener({});
    checked(heap).set_collection_listener(
        [=](const CollectionReport& report) { listener(&report, data); });
  });
}

bool thk_set_frame_walker(thk_mutator* mutator, void (*walker)(thk_frame_sink*, void*),
                          void* data) {
  return called_from_c<bool>([&] {
    if (walker == nullptr) return from_c(mutator).set_frame_walker({});
    from_c(mutator).set_frame_walker([=](const auto& add) {
      thk_frame_sink sink{add};
      walker(&sink, data);
    });
  });
}

bool thk_add_frame(thk_frame_sink* sink, const char* function, const char* file, int line) {
  bool wants_more = false;
  called_from_c<bool>([&] {
    wants_more = sink->add({text_or_empty(function), text_or_empty(file), line});
  });
  return wants_more;
}

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT

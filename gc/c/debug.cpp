// c/debug.h.
#include <algorithm>
#include <string>
#include <vector>

#include "gc/c/conversions.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

void report_each(std::span<const Violation> violations, thk_reporter* report, void* data) {
  for (Violation violation : violations) {
    violation.language = Language::c;
    const std::string invariant{name(violation.invariant)};
    const std::string text = to_string(violation);
    const std::string json = to_json(violation);
    const thk_violation shown{invariant.c_str(), is_warning(violation.invariant),
                              violation.closure, violation.slot,
                              text.c_str(),      json.c_str()};
    report(&shown, data);
  }
}

}  // namespace

THK_BEGIN_DECLARATIONS

bool thk_verify(thk_heap* heap, thk_reporter* report, void* data) {
  return called_from_c<bool>([&] {
    const std::vector<Violation> found = verify(checked(heap));
    if (report != nullptr) report_each(found, report, data);
    return std::all_of(found.begin(), found.end(),
                       [](const Violation& violation) { return is_warning(violation.invariant); });
  });
}

bool thk_set_violation_handler(thk_heap* heap, thk_reporter* report, void* data) {
  return called_from_c<bool>([&] {
    if (report == nullptr) return set_violation_handler(checked(heap), {});
    set_violation_handler(
        checked(heap), [=](std::span<const Violation> found) { report_each(found, report, data); });
  });
}

bool thk_looks_like_info_ptr(thk_word word) { return looks_like_info_ptr(word); }

bool thk_looks_like_closure_ptr(thk_value value) { return looks_like_closure_ptr(value); }

char* thk_show(thk_value value, size_t depth) {
  return called_from_c<char*>([&] { return to_c_string(show(value, depth)); });
}

char* thk_to_graphviz(thk_value value, size_t depth) {
  return called_from_c<char*>([&] { return to_c_string(to_graphviz(value, depth)); });
}

char* thk_retaining_path(thk_heap* heap, thk_value value) {
  return called_from_c<char*>([&] {
    std::string lines;
    for (const std::string& step : retaining_path(checked(heap), value)) lines += step + '\n';
    return to_c_string(lines);
  });
}

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT

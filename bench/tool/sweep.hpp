// Measuring a job at each setting, several times over.
#pragma once

#include <nlohmann/json.hpp>

#include "tool/request.hpp"

namespace tool {

using Json = nlohmann::ordered_json;

/// Gives the document that docs/bench-tool.md describes. The settings take turns, so that a
/// machine's drift falls on all alike.
Json sweep(const Request& request);

/// Whether a setting failed for any reason but a limit that was too small.
bool has_fault(const Json& document);

}  // namespace tool

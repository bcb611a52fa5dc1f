#include "verify/show.hpp"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <deque>

#include "closures/process/side_memory.hpp"
#include "thunkery/inspect.hpp"
#include "verify/fields.hpp"
#include "verify/names.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

using verifier::Field;

std::string name_and_address(const Closure& closure) {
  return absl::StrFormat("%s@%p", verifier::printable(closure.info()->name()), &closure);
}

/// For a quoted string. Graphviz also reads HTML entities in those.
std::string escaped_for_graphviz(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

}  // namespace

std::string verifier::show_closure(const Closure& closure, std::size_t depth) {
  struct Piece {
    Field field;
    std::size_t depth;
  };
  std::string text;
  std::size_t shown = 0;
  for (std::vector<Piece> pending{{{"", &closure}, depth}}; !pending.empty();) {
    const Piece piece = std::move(pending.back());
    pending.pop_back();
    text += piece.field.text;
    if (piece.field.target == nullptr) continue;
    if (piece.depth == 0 || shown++ >= most_closures_shown) {
      text += name_and_address(*piece.field.target);
      continue;
    }
    text += printable(piece.field.target->info()->name()) + "{";
    pending.push_back({{"}"}, 0});
    std::vector<Field> fields = fields_of(*piece.field.target);
    for (std::size_t i = fields.size(); i-- > 0;) {
      if (i != 0) fields[i].text.insert(0, ", ");
      pending.push_back({std::move(fields[i]), piece.depth - 1});
    }
  }
  return text;
}

std::string show(Value value, std::size_t depth) {
  const Field field = verifier::field_for(value);
  return field.target != nullptr ? verifier::show_closure(*field.target, depth) : field.text;
}

std::string to_graphviz(Value value, std::size_t depth) {
  std::string text = "digraph heap {\n  node [shape=box, fontname=monospace];\n";
  const Field start = verifier::field_for(value);
  if (start.target == nullptr) return absl::StrFormat("%s  \"%s\";\n}\n", text, start.text);

  SideSet<const Closure*> seen{start.target};
  std::size_t shown = 0;
  for (std::deque<std::pair<const Closure*, std::size_t>> pending{{start.target, depth}};
       !pending.empty(); pending.pop_front()) {
    const auto [closure, left] = pending.front();
    const bool is_open = left != 0 && shown++ < verifier::most_closures_shown;
    std::string label = escaped_for_graphviz(name_and_address(*closure)) + "\\l";
    std::size_t index = 0;
    for (const Field& field : is_open ? verifier::fields_of(*closure) : std::vector<Field>{}) {
      if (field.target == nullptr) {
        absl::StrAppendFormat(&label, "%d: %s\\l", index, escaped_for_graphviz(field.text));
      } else {
        absl::StrAppendFormat(&text, "  \"%p\" -> \"%p\" [label=\"%s\"];\n", closure, field.target,
                              field.text.empty() ? std::to_string(index) : field.text);
        if (seen.insert(field.target).second) pending.emplace_back(field.target, left - 1);
      }
      ++index;
    }
    absl::StrAppendFormat(&text, "  \"%p\" [label=\"%s\"%s];\n", closure, label,
                          is_open ? "" : ", style=dashed");
  }
  return text + "}\n";
}

}  // namespace thunkery::inline THUNKERY_VARIANT

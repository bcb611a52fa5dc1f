// The automaton of a lexer made by ocamllex. It allocates nothing: when the buffer runs out it
// returns its state, for Lexing to refill the buffer and call again.
#include "primitives/packed_tables.hpp"
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

/// Lexing.lexbuf.
enum class Lexbuf : std::uint8_t {
  buffer = 1,
  buffer_length = 2,
  start = 4,
  position = 5,
  accepted_position = 6,
  accepted_action = 7,
  is_at_end = 8,
  marks = 9,
};

/// Lexing.lex_tables. The first five give states and actions. The next five have the same form,
/// and give places in `mark_code`.
enum class LexTable : std::uint8_t {
  base,
  accepts,
  otherwise,
  moves,
  owners,
  mark_base,
  mark_accepts,
  mark_otherwise,
  mark_moves,
  mark_owners,
  mark_code,
};

/// Whether the lexer has patterns with `as`, whose bounds it must mark as it goes.
enum class Marks : bool { unused, used };

template <Marks Mode>
class Lexer {
 public:
  /// Returns the action of the longest match; or the complement of a state, to go on from later.
  static Int run(Mutator& mutator, Value tables, Int state, Value lexbuf) {
    const Lexer lexer{{mutator, tables}, {mutator, lexbuf}};
    if (state < 0) return lexer.scan(~state);
    lexer.lexbuf_.set(Lexbuf::start, lexer.lexbuf_[Lexbuf::position]);
    lexer.accept(no_action, lexer.lexbuf_.number(Lexbuf::position));
    return lexer.scan(state);
  }

 private:
  static constexpr Int no_action = -1;
  static constexpr Int end_of_input = 256;
  static constexpr Int no_mark = -1;

  Lexer(RecordView<LexTable> tables, RecordView<Lexbuf> lexbuf)
      : tables_{tables}, lexbuf_{lexbuf} {}

  [[nodiscard]] Int scan(Int state) const {
    const PackedTable bases = tables_.table(LexTable::base);
    const PackedTable accepts = tables_.table(LexTable::accepts);
    const PackedTable otherwise = tables_.table(LexTable::otherwise);
    const OverlaidRows moves{tables_.table(LexTable::moves), tables_.table(LexTable::owners)};
    const char* text = text_of(lexbuf_[Lexbuf::buffer]).data();
    const Int length = lexbuf_.number(Lexbuf::buffer_length);
    Int position = lexbuf_.number(Lexbuf::position);

    // A state with no way on has the complement of its action for a base.
    while (bases[state] >= 0) {
      if (accepts[state] >= 0) {
        mark_on_accepting(LexTable::mark_accepts, state);
        accept(accepts[state], position);
      }
      const bool has_input = position < length;
      if (!has_input && lexbuf_[Lexbuf::is_at_end] == boolean(false)) {
        lexbuf_.set(Lexbuf::position, position);
        return ~state;
      }
      const Int symbol = has_input ? static_cast<std::uint8_t>(text[position++]) : end_of_input;
      const Int next = moves.find(bases[state] + symbol, state).value_or(otherwise[state]);
      if (next < 0) return backtrack();
      mark_on_moving(state, symbol, position);
      // A terminal may give more after an end of file that has been consumed.
      if (!has_input) lexbuf_.set(Lexbuf::is_at_end, boolean(false));
      state = next;
    }
    mark_on_accepting(LexTable::mark_base, state);
    lexbuf_.set(Lexbuf::position, position);
    return ~bases[state];
  }

  void accept(Int action, Int position) const {
    lexbuf_.set(Lexbuf::accepted_action, action);
    lexbuf_.set(Lexbuf::accepted_position, position);
  }

  [[nodiscard]] Int backtrack() const {
    lexbuf_.set(Lexbuf::position, lexbuf_[Lexbuf::accepted_position]);
    const Int action = lexbuf_.number(Lexbuf::accepted_action);
    if (action == no_action) throw_failure("lexing: empty token");
    return action;
  }

  void mark_on_accepting(LexTable table, Int state) const {
    if (Mode == Marks::used) assign_marks(tables_.table(table)[state], no_mark);
  }

  void mark_on_moving(Int state, Int symbol, Int position) const {
    if (Mode == Marks::unused) return;
    const OverlaidRows moves{tables_.table(LexTable::mark_moves),
                             tables_.table(LexTable::mark_owners)};
    const Int place = moves.find(tables_.table(LexTable::mark_base)[state] + symbol, state)
                          .value_or(tables_.table(LexTable::mark_otherwise)[state]);
    if (place > 0) assign_marks(place, position);
  }

  /// The code is pairs of bytes, a target and a source, each the number of a mark or `special`.
  /// As a target that ends the code, and as a source it stands for `fresh`.
  void assign_marks(Int place, Int fresh) const {
    constexpr std::uint8_t special = 0xFF;
    const auto* code =
        reinterpret_cast<const std::uint8_t*>(text_of(tables_[LexTable::mark_code]).data());
    for (code += place; code[0] != special; code += 2) {
      const Value source =
          code[1] == special ? integer(fresh) : lexbuf_.element(Lexbuf::marks, code[1]);
      lexbuf_.set_element(Lexbuf::marks, code[0], source);
    }
  }

  RecordView<LexTable> tables_;
  RecordView<Lexbuf> lexbuf_;
};

}  // namespace

void add_lexer_primitives(Primitives& primitives) {
  primitives.add<Lexer<Marks::unused>::run>("caml_lex_engine");
  primitives.add<Lexer<Marks::used>::run>("caml_new_lex_engine");
}

}  // namespace ocamlrun

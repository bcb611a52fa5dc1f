#include "lexer.hpp"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <array>
#include <tuple>
#include <utility>

namespace lazy {
namespace {

constexpr auto reserved_words = std::to_array<std::string_view>(
    {"case",  "data", "deriving", "do", "else", "foreign", "if", "in", "let", "of", "then",
     "where", "_",    "=",        "|",  "->",   "<-",      "..", "@",  "!",   "::"});

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool is_symbol(char c) { return is_one_of(c, "!$%&*+./<=>?@^|-~:"); }
bool is_digit(char c) { return absl::ascii_isdigit(static_cast<unsigned char>(c)); }
bool is_in_name(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || is_one_of(c, "_'");
}
bool continues_a_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

class Lexer {
 public:
  Lexer(std::string_view file, std::string_view text) : rest_{text}, at_{file} {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) {
      throw SourceError{at_, "the file is in UTF-16, and must be in UTF-8"};
    }
  }

  Token next() {
    skip_blanks();
    Token token{Token::Kind::end, "", at_, indent_,
                at_.line != std::exchange(last_line_, at_.line)};
    if (!rest_.empty()) std::tie(token.kind, token.text) = scan();
    return token;
  }

 private:
  using Scanned = std::pair<Token::Kind, std::string>;

  Scanned scan() {
    const Position start = at_;
    const char first = rest_.front();
    if (is_digit(first)) return {Token::Kind::integer, digits()};
    if (first == '"') return {Token::Kind::string, quoted()};
    if (first == '\'') {
      const std::string bytes = quoted();
      if (bytes.size() != 1) throw SourceError{start, "a character literal holds one byte"};
      return {Token::Kind::integer, absl::StrCat(static_cast<unsigned char>(bytes.front()))};
    }
    if (is_in_name(first)) return word(Token::Kind::name, take_while(is_in_name));
    if (is_symbol(first)) return word(Token::Kind::infix, take_while(is_symbol));
    if (is_one_of(first, "()[]{},;\\")) return {Token::Kind::reserved, {take()}};
    if (skip("`")) {
      std::string name = take_while(is_in_name);
      if (name.empty() || !skip("`")) throw SourceError{start, "expected a name in backquotes"};
      return {Token::Kind::infix, name};
    }
    std::string character{take()};
    character += take_while(continues_a_character);
    // One of several bytes may look like a blank, or like nothing.
    throw SourceError{start, "unexpected character '",
                      character.size() == 1 ? "" : character + "', or '",
                      absl::CHexEscape(character), "'"};
  }

  static Scanned word(Token::Kind kind, const std::string& text) {
    return {absl::c_linear_search(reserved_words, text) ? Token::Kind::reserved : kind, text};
  }

  /// Otherwise 1.5 would be a composition, and 0x10 an application.
  std::string digits() {
    const Position start = at_;
    std::string text = take_while(is_digit);
    const bool has_fraction = rest_.size() > 1 && rest_[0] == '.' && is_digit(rest_[1]);
    if (has_fraction || !take_while(is_in_name).empty()) {
      throw SourceError{start, "this language has only decimal integers"};
    }
    return text;
  }

  std::string quoted() {
    const Position start = at_;
    const char quote = take();
    std::string escaped;
    for (bool is_escaped = false; is_escaped || !skip({&quote, 1});) {
      if (rest_.empty() || rest_.front() == '\n') throw SourceError{start, "unclosed quote"};
      escaped += take();
      is_escaped = !is_escaped && escaped.back() == '\\';
    }
    std::string bytes;
    std::string problem;
    if (!absl::CUnescape(escaped, &bytes, &problem)) throw SourceError{start, problem};
    return bytes;
  }

  void skip_blanks() {
    while (!rest_.empty()) {
      if (rest_.starts_with("--")) {
        take_while([](char c) { return c != '\n'; });
      } else if (rest_.starts_with("{-")) {
        skip_block_comment();
      } else if (take_while([](char c) { return is_one_of(c, " \t\r\n"); }).empty()) {
        return;
      }
    }
  }

  void skip_block_comment() {
    const Position start = at_;
    int depth = 0;
    do {
      if (rest_.empty()) throw SourceError{start, "unclosed comment"};
      if (skip("{-")) {
        ++depth;
      } else if (skip("-}")) {
        --depth;
      } else {
        take();
      }
    } while (depth > 0);
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    for (std::size_t i = 0; i < text.size(); ++i) take();
    return true;
  }

  std::string take_while(bool (*wanted)(char)) {
    std::string text;
    while (!rest_.empty() && wanted(rest_.front())) text += take();
    return text;
  }

  char take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '\n') {
      ++at_.line;
      at_.column = indent_ = 1;
    } else if (!continues_a_character(c)) {
      ++at_.column;
      indent_ += c == '\t' ? 8 - (indent_ - 1) % 8 : 1;
    }
    return c;
  }

  std::string_view rest_;
  Position at_;
  int indent_ = 1;
  int last_line_ = 0;
};

}  // namespace

std::vector<Token> tokenize(std::string_view file, std::string_view text) {
  Lexer lexer{file, text};
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != Token::Kind::end) tokens.push_back(lexer.next());
  return tokens;
}

}  // namespace lazy

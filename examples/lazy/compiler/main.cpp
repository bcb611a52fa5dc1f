// thunkery-lazy: parse, lower, emit, and hand the C to the toolchain.
#include <fstream>
#include <iostream>
#include <sstream>

#include "configuration.hpp"
#include "emit.hpp"
#include "lower.hpp"
#include "parser.hpp"
#include "toolchain.hpp"

namespace lazy {
namespace {

constexpr const char* usage = R"(usage: thunkery-lazy COMMAND

  run FILE [ARGUMENTS...]   compile a program and run it
  build FILE EXECUTABLE     compile it to an executable
  c FILE                    print the C that it compiles to

CFLAGS adds to the C compiler's flags, and THUNKERY_OPTIONS sets up the program's heap.
)";

std::string read_file(const std::string& file) {
  std::ifstream stream{file, std::ios::binary};
  std::ostringstream text;
  // Peeking finds out a directory, which opens like a file.
  if (stream.peek() != EOF) text << stream.rdbuf();
  if (!stream) throw std::system_error{errno, std::generic_category(), "cannot read " + file};
  return text.str();
}

std::string compile(const std::string& file) {
  Program program = lower(parse("prelude.lazy", prelude), parse(file, read_file(file)));
  return emit(program);
}

int obey(std::span<char*> words) {
  const std::string_view command = words.empty() ? "" : words[0];
  if (command == "run" && words.size() >= 2) run(compile(words[1]), words.subspan(1));
  if (command == "build" && words.size() == 3) {
    std::error_code is_new;
    if (std::filesystem::equivalent(words[1], words[2], is_new)) {
      throw std::runtime_error{"the executable would overwrite its source"};
    }
    build(compile(words[1]), words[2]);
  } else if (command == "c" && words.size() == 2) {
    std::cout << compile(words[1]);
  } else if (command == "--help" || command == "-h") {
    std::cout << usage;
  } else {
    std::cerr << usage;
    return 2;
  }
  if (!std::cout.flush()) throw std::runtime_error{"cannot write the output"};
  return 0;
}

}  // namespace
}  // namespace lazy

int main(int argc, char** argv) {
  try {
    return lazy::obey({argv + 1, argv + argc});
  } catch (const lazy::SourceError& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "thunkery-lazy: " << error.what() << '\n';
  }
  return 1;
}

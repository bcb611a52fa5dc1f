// The file that ocamlc links: anything, then sections, then their names and sizes, then a trailer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ocamlrun {

class Executable {
 public:
  /// Throws FatalError unless the file is a whole bytecode executable of OCaml 4.13.
  explicit Executable(const std::string& path);

  /// Little-endian words of 32 bits, at any alignment.
  [[nodiscard]] std::string_view code() const { return section("CODE"); }
  /// The marshalled array of globals.
  [[nodiscard]] std::string_view data() const { return section("DATA"); }
  /// In the order in which the code numbers them.
  [[nodiscard]] std::vector<std::string> primitive_names() const;

 private:
  /// Most of a file is often debugging information, which is then never read.
  class Mapping {
   public:
    explicit Mapping(const std::string& path);
    ~Mapping();
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;

    std::string_view bytes;
  };

  struct Section {
    std::string_view name;
    std::string_view bytes;
  };

  [[nodiscard]] std::string_view section(std::string_view name) const;

  Mapping file_;
  std::vector<Section> sections_;
};

}  // namespace ocamlrun

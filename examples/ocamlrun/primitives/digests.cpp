// The Digest module.
#include <md5.h>

#include <array>

#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

class Digest {
 public:
  Digest() { MD5Init(&context_); }

  void add(std::string_view bytes) {
    MD5Update(&context_, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }
  std::string finish() {
    std::array<std::uint8_t, MD5_DIGEST_LENGTH> digest{};
    MD5Final(digest.data(), &context_);
    return {digest.begin(), digest.end()};
  }

 private:
  MD5_CTX context_{};
};

std::string digest_string(std::string_view text, std::size_t start, std::size_t count) {
  Digest digest;
  digest.add(text.substr(start, count));
  return digest.finish();
}

/// A negative count means all that is left.
std::string digest_channel(Channel& channel, Int count) {
  Digest digest;
  const auto wanted = static_cast<std::size_t>(count);
  const std::size_t found = channel.read(wanted, [&](std::string_view part) { digest.add(part); });
  if (count >= 0 && found != wanted) throw_predefined(Predefined::end_of_file);
  return digest.finish();
}

}  // namespace

void add_digest_primitives(Primitives& primitives) {
  primitives.add<digest_string>("caml_md5_string");
  primitives.add<digest_channel>("caml_md5_chan");
}

}  // namespace ocamlrun

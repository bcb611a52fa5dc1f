#include "tests/model/random_options.hpp"

#include <absl/strings/str_format.h>

namespace thunkery::test {

RandomOptions::RandomOptions(Choices& choices) {
  choices.begin_step();
  const char* checks = choices.one_of({"", "", "", "verify", "verify", "debug", "protect"});
  const auto workers = choices.one_of<std::size_t>({1, 1, 1, 0, 2, 3, most_random_workers});
  const char* max_heap = choices.one_of({"auto", "auto", "4M", "4M", "6M", "8M", "32M"});
  const char* nursery = choices.one_of({"auto", "auto", "64K", "100K", "512K", "2M"});
  const auto stress = choices.one_of<std::size_t>({0, 0, 0, 0, 0, 0, 1, 7, 50, 400});
  const bool is_conservative = choices.one_in(5);
  const bool is_tracked = choices.one_in(16);
  text = absl::StrFormat(
      "workers=%d,max-heap=%s,nursery=%s,stress=%d,conservative=%d,track-allocations=%d,%s",
      workers, max_heap, nursery, stress, is_conservative, is_tracked, checks);

  if (choices.one_in(4)) {
    text += choices.one_of({",census=/dev/null,census-interval=64K",
                            ",profile=/dev/null,profile-interval=1K",
                            ",log=/dev/null,stats-json=/dev/null,timeline=/dev/null"});
  }

  scale = choices.one_of<std::size_t>({20, 100, 400, 3000, 3000, 20'000});
  if (stress != 0) scale = std::min(scale, 10 + 4 * stress);
  if (is_tracked) scale = std::min<std::size_t>(scale, 400);
}

}  // namespace thunkery::test

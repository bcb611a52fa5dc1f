#include "thunkery/abi.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/support/fixture.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays)
extern "C" const char generated_fingerprint[];
extern "C" const char hand_copied_fingerprint[];
// NOLINTEND(modernize-avoid-c-arrays)
extern "C" bool generated_sees_a_request(thk_mutator*);
extern "C" bool hand_copied_sees_a_request(thk_mutator*);

namespace thunkery::test {
namespace {

TEST(Abi, TheHeaderAndTheJsonAreThoseOfTheTarget) {
  static_assert(THK_ABI_WORD_SIZE == word_size && THK_ABI_SIZEOF_LONG == sizeof(long));
  static_assert(THK_ABI_MUTATOR_SP == offsetof(thk_mutator, sp));
  static_assert(THK_ABI_BIG_ENDIAN == (std::endian::native == std::endian::big ? 1 : 0));
  const auto json =
      nlohmann::json::parse(std::ifstream{THUNKERY_BINARY_DIR "/abi-" THK_VARIANT_NAME ".json"});
  EXPECT_EQ(json["fingerprint"], THK_ABI_FINGERPRINT);
  EXPECT_EQ(json["last_tag"], static_cast<int>(Tag::last));
  EXPECT_EQ(json["own_update_frame"], offsetof(thk_own_tables, update_frame));
  EXPECT_NO_THROW(check_abi(generated_fingerprint));
}

TEST(Abi, EachFieldThatDiffersIsNamed) {
  EXPECT_NO_THROW(check_abi(" MUTATOR_HP=0,\r\nkind_constructor=1 "));
  EXPECT_THAT([] { check_abi("word_size=2 mutator_hp=0 tag_bits=9"); },
              AllOf(throws<std::invalid_argument>("word_size is 2 in the code"),
                    throws<std::invalid_argument>("; tag_bits is 9")));
  EXPECT_THAT([] { check_abi("mutator_r15=8"); },
              throws<std::invalid_argument>("has no mutator_r15"));
  EXPECT_THAT([] { check_abi("word_size"); }, throws<std::invalid_argument>("not NAME=NUMBER"));
  EXPECT_THAT([] { check_abi(" "); }, throws<std::invalid_argument>("empty"));
}

TEST(Abi, TheOffsetThatInventedASignalIsRefusedBeforeItIsUsed) {
  EXPECT_THAT([] { check_abi(hand_copied_fingerprint); },
              throws<std::invalid_argument>("mutator_limit_mask is 200 in the code, and " +
                                            std::to_string(THK_ABI_MUTATOR_LIMIT_MASK) +
                                            " in the library"));
#ifdef __x86_64__
  // What the check prevents. The mutator has zeros after it, as the runtime's state had counts.
  Heap heap{options_from("")};
  struct {
    Mutator mutator;
    std::array<Word, 64> counts{};
  } state{Mutator{heap}};
  EXPECT_TRUE(hand_copied_sees_a_request(&state.mutator.registers()));
  EXPECT_FALSE(generated_sees_a_request(&state.mutator.registers()));
  state.mutator.interrupt();
  EXPECT_TRUE(generated_sees_a_request(&state.mutator.registers()));
#endif
}

}  // namespace
}  // namespace thunkery::test

// The random mutator's bad calls, which must be refused and change nothing.
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "tests/model/api.hpp"
#include "tests/model/permanent.hpp"
#include "tests/model/random_mutator.hpp"
#include "thunkery/abi.hpp"

namespace thunkery::test {
namespace {

/// The error of either API is read as C reads it.
void require_refusal(thk_error error, const std::function<void()>& call) {
  int failures = 0;
  thk_set_error_handler([](void* count) { ++*static_cast<int*>(count); }, &failures);
  const bool has_succeeded = called_from_c<bool>(call);
  thk_set_error_handler(nullptr, nullptr);
  require(!has_succeeded && failures != 0 && thk_last_error() == error &&
              absl::StartsWith(thk_error_message(), "thunkery: "),
          "a bad call was not refused as it should be");
  thk_clear_error();
  require(thk_last_error() == THK_NO_ERROR, "an error was not cleared");
}

}  // namespace

void RandomMutator::misuse() {
  const Api either = api();
  const auto check_word_size = [&](std::size_t size) {
    const std::string fingerprint = absl::StrCat("word_size=", size);
    in_c() ? unless_failed(thk_check_abi(fingerprint.c_str())) : check_abi(fingerprint);
  };
  Value value = any_value().real;
  const Both& fixed = statics_[0];
  switch (below(12)) {
    case 0:
      return require_refusal(THK_MISUSE,
                             [&] { either.store_slot(fixed.real, fixed.slot(0), value); });
    case 1:
      return require_refusal(THK_MISUSE, [&] {
        either.compare_and_swap_slot(fixed.real, fixed.slot(0), value, value);
      });
    case 2:
      return require_refusal(THK_TOO_LONG, [&] {
        return either.make_array(SIZE_MAX / (1 + below(3)), value, any_placement());
      });
    case 3:
      return require_refusal(THK_INVALID_ARGUMENT,
                             [&] { return either.make_blank(info_of<Two>(), 3 + below(9)); });
    case 4:
      return require_refusal(THK_INVALID_ARGUMENT, [&] { either.set_poll_frequency(-1); });
    case 5:
      check_word_size(word_size);
      return require_refusal(THK_INVALID_ARGUMENT, [&] { check_word_size(word_size + 1); });
    default:
      break;
  }

  const Both both = any_node([](const Node& node) { return node.is_array; });
  if (both.node() == nullptr) return;
  const auto array = both.real.as<Array>();
  const std::size_t length = both.node()->words.size() - 1;
  const std::size_t start = below(length + 1);
  const std::size_t too_many = one_in(2) ? length - start + 1 : SIZE_MAX - below(length + 1);
  switch (below(6)) {
    case 0:
      return require_refusal(THK_OUT_OF_RANGE, [&] { either.fill(array, start, too_many, value); });
    case 1:
      return require_refusal(THK_OUT_OF_RANGE,
                             [&] { either.copy(array, start + 1, array->elements()); });
    case 2:
      return require_refusal(THK_OUT_OF_RANGE, [&] { either.shrink(array, length + 1); });
    case 3:
      return require_refusal(THK_INVALID_ARGUMENT,
                             [&] { return either.make_static_stable(array); });
    // Only C can give a closure of the wrong type.
    case 4:
      return require_refusal(THK_INVALID_ARGUMENT,
                             [&] { unless_failed(thk_drop(c_mutator_, array)); });
    default:
      return require_refusal(THK_INVALID_ARGUMENT,
                             [&] { unless_failed(thk_release(c_mutator_, array)); });
  }
}

}  // namespace thunkery::test

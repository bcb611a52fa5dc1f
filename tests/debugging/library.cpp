#include "library.hpp"

using namespace thunkery;  // NOLINT(google-build-using-namespace)

Value Shared::compute(Mutator& mutator) const { return make<Answer>(mutator, 2 * n); }
THUNKERY_THUNK(Shared)
THUNKERY_DEFINE_SHARED_TABLE(Shared)
THUNKERY_DEFINE_SHARED_TABLE(Answer)

THUNKERY_ENTRY(Plain, mutator, value) {
  pop<Plain>(mutator);
  return return_value(mutator, value);
}

namespace {

[[gnu::used]] constexpr detail::DataTable emitted asm("emitted_table"){
    {.name = "Emitted"}, {.payload_words = 1, .tag = constructor_tag(0)}};

[[gnu::used]] void export_the_label() {
  asm(".globl emitted_info\n"
      ".type emitted_info, @object\n"
      ".set emitted_info, emitted_table + %c0\n"
      ".size emitted_info, 8"
      :
      : "i"(sizeof emitted));
}

// The library itself reaches its table directly, as a compiler's code does.
const Info registered = register_table(emitted.end());

}  // namespace

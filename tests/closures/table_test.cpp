#include <sys/mman.h>

#include <functional>
#include <stdexcept>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

struct Doubler : Constructor<1> {
  Int number;
  Value unused;
  static Code entry;
};

THUNKERY_ENTRY(Doubler, mutator, self) {
  return return_value(mutator, Value::integer(2 * self.as<Doubler>()->number));
}

// The same code twice: a toolchain that merged the bodies would lose a table.
struct Twin : Frame {
  static Code entry;
};
struct OtherTwin : Frame {
  Value held;
  static Code entry;
};
THUNKERY_ENTRY(Twin, mutator, value) { return {nullptr, value}; }
THUNKERY_ENTRY(OtherTwin, mutator, value) { return {nullptr, value}; }

TEST(Table, TheHeaderIsTheAddressOfTheEntryCodeWhereTablesAreNextToCode) {
  const Info info = info_of<Doubler>();
  EXPECT_EQ(info.entry(), &Doubler::entry);
  EXPECT_EQ(info.header() == address_of(&Doubler::entry), tables_next_to_code);
  EXPECT_EQ(info->name(), "Doubler");
  EXPECT_EQ(info->index, 1);
  EXPECT_EQ(info->pointer_mask, 0b10U);
}

#if defined(__x86_64__) && !defined(THUNKERY_SEPARATE) && !defined(THUNKERY_COMPACT)
TEST(Table, TheEntryIsTheCodeItselfAndNoJumpToIt) {
  ASSERT_TRUE(tables_next_to_code);
  const unsigned char first_byte = *pointer_to<const unsigned char>(info_of<Doubler>().header());
  EXPECT_THAT(first_byte, testing::Not(testing::AnyOf(0xE9, 0xEB, 0xFF)));
}
#endif

TEST(Table, AClosureIsEnteredThroughItsHeader) {
  Runtime runtime;
  const Root closure{runtime.mutator, make<Doubler>(runtime.mutator, 21, Value{})};
  runtime.major();
  EXPECT_EQ(run(runtime.mutator, [&] { return enter(closure); }).as_integer(), 42);
}

TEST(Table, EqualCodeKeepsItsOwnTables) {
  EXPECT_EQ(info_of<Twin>()->name(), "Twin");
  EXPECT_EQ(info_of<OtherTwin>()->name(), "OtherTwin");
  EXPECT_EQ(info_of<OtherTwin>()->payload_words, 1);
}

TEST(Table, OneThatIsNotBeforeItsCodeIsRefusedByName) {
  if (!tables_next_to_code) GTEST_SKIP() << "tables are separate";
  EXPECT_THAT(
      [] {
        detail::register_expected(detail::table_end<Twin>(), detail::description<Doubler>,
                                  "Doubler");
      },
      throws<std::invalid_argument>("table of Doubler is not directly before"));
}

TEST(Table, OneInCodeThatCannotBeReadIsRefusedWithTheCure) {
  if (!tables_next_to_code) GTEST_SKIP() << "tables are separate";
  void* page = mmap(nullptr, 64, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const void* end = static_cast<char*>(page) + 32;
  const auto names_the_cure =
      throws<std::invalid_argument>("execute-only, use the `separate` variant");
  EXPECT_THAT([&] { register_table(end); }, names_the_cure);
  EXPECT_THAT([&] { detail::register_expected(end, detail::description<Doubler>, "Doubler"); },
              names_the_cure);
  munmap(page, 64);
}

TEST(Table, ACompilersOwnTableIsRegisteredAndUsable) {
  static constexpr detail::DataTable emitted{
      {.name = "Emitted", .pointer_count = 1},
      {.pointer_mask = 1, .payload_words = 1, .tag = constructor_tag(0)}};
  const Info info = register_table(emitted.end());
  Runtime runtime;
  std::vector<Value> fields{runtime.cons(3)};
  const Root closure{runtime.mutator, make_closure(runtime.mutator, info, fields)};
  runtime.major();
  EXPECT_EQ(field(closure, 0).as<Cons>()->head, 3);
  EXPECT_EQ(closure.get().closure()->info()->name(), "Emitted");
}

TEST(Table, EveryInconsistencyIsRefused) {
  using Data = detail::DataTable;
  const std::vector<std::pair<std::string, std::function<void(Data&)>>> faults{
      {"kind is unknown", [](Data& data) { data.table.kind = Kind{0}; }},
      {"layout is unknown", [](Data& data) { data.table.layout = Layout{9}; }},
      {"alignment is unknown", [](Data& data) { data.table.alignment = Alignment{9}; }},
      {"variable_size", [](Data& data) { data.table.layout = Layout::values; }},
      {"outside the payload", [](Data& data) { data.table.pointer_mask = 4; }},
      {"its tag", [](Data& data) { data.table.tag = Tag::unknown; }},
      {"no details", [](Data& data) { data.table.details_offset = 0; }},
      {"no name", [](Data& data) { data.details.name = nullptr; }},
      {"pointer_count", [](Data& data) { data.table.layout = Layout::pointers_first; }},
      {"bitmap is missing", [](Data& data) { data.table.payload_words = 40; }},
  };
  for (const auto& [message, spoil] : faults) {
    Data data = detail::data_table<Cons>;
    spoil(data);
    EXPECT_THAT([&] { register_table(data.end()); }, throws<std::invalid_argument>(message));
  }
  EXPECT_THROW(register_table(nullptr), std::invalid_argument);
}

}  // namespace
}  // namespace thunkery::test

#include <cstdlib>

#include "tests/support/files.hpp"
#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class InspectTest : public LazyHeapTest {};

TEST_F(InspectTest, ShowsAnyClosureToADepthWithoutForcing) {
  EXPECT_EQ(show(integer(-5)), "-5");
  EXPECT_EQ(show(range(mutator, 1, 2)), "Cons{raw 1, Cons{raw 2, 0}}");
  EXPECT_THAT(show(range(mutator, 1, 3), 1), StartsWith("Cons{raw 1, Cons@0x"));
  EXPECT_EQ(show(make_bytes(mutator, "a\"\n")), R"(RawArray<char>{"a\"\n"})");
  EXPECT_THAT(show(make_array(mutator, 100)), HasSubstr("0, ... 84 more}"));
  EXPECT_EQ(show(make_ephemeron(mutator, integer(1), integer(2))), "Ephemeron{key 1, value 2}");
  EXPECT_EQ(show(Value::from_bits(0x122a8)), "<invalid 0x122a8>");

  const Root thunk{mutator, make<From>(mutator, 1)};
  EXPECT_EQ(show(thunk), "From{unevaluated, raw 1}");
  force(mutator, thunk);
  EXPECT_EQ(show(thunk), "From{evaluated to Stream{raw 1, From{unevaluated, raw 2}}}");
}

TEST_F(InspectTest, ACycleEndsAtAnyDepth) {
  const Root pair{mutator, make<Pair>(mutator, Value{}, Value{})};
  store(mutator, pair, &Pair::first, pair);
  store(mutator, pair, &Pair::second, pair);
  EXPECT_LT(show(pair, SIZE_MAX).size(), 100'000U);
  EXPECT_LT(to_graphviz(pair, SIZE_MAX).size(), 1000U);
}

TEST_F(InspectTest, GraphvizDrawsSharingAndKeepsNamesAsText) {
  const Info odd_name = make_table({.name = "a\"b\\N <i>&lt;\n", .layout = PointersFirst{2}});
  std::array<Value, 2> fields;
  fields.fill(make_bytes(mutator, "\"};"));
  const Folder folder;
  folder.write("graph", to_graphviz(make_closure(mutator, odd_name, fields)));
  const std::string command = "dot -Tsvg -O '" + folder.path("graph") + "'";
  EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(concurrency-mt-unsafe)
  EXPECT_THAT(folder.read("graph.svg"),
              AllOf(HasSubstr(R"(a\&quot;b\\N &lt;i&gt;&amp;lt;\n@0x)"), HasSubstr("node2"),
                    HasSubstr("edge2"), testing::Not(HasSubstr("node3"))));
}

TEST_F(InspectTest, ARetainingPathIsAShortestOneFromANamedRoot) {
  const List leak = cons(1);
  EXPECT_THAT(retaining_path(heap, leak), IsEmpty());
  const Handle list{heap, cons(3, cons(2, leak))};
  EXPECT_THAT(retaining_path(heap, leak),
              ElementsAre(HasSubstr("handles"), StartsWith("field 1 of Cons"),
                          StartsWith("field 1 of Cons")));
  const Root nearer{mutator, leak};
  EXPECT_THAT(retaining_path(heap, leak),
              ElementsAre(StartsWith("the stack of thread"), HasSubstr("frame RootFrame")));
}

TEST_F(InspectTest, ALongPathIsAbridged) {
  const Handle list{heap, range(mutator, 1, 1000)};
  List last = list;
  while (last->tail) last = last->tail;
  EXPECT_THAT(retaining_path(heap, last),
              AllOf(testing::SizeIs(11), testing::Contains("... 990 more")));
}

TEST_F(InspectTest, APathGoesThroughStacksEphemeronsAndSrtsButNotWeakPointers) {
  static const Value caf = make_static<From>(0);
  const Srt table{Successor::entry, {&caf}};
  const Value stream = force(mutator, caf);
  const Root weak{mutator, make_weak(mutator, stream)};
  EXPECT_THAT(retaining_path(heap, stream), IsEmpty());

  const List key = cons(0);
  const Value suspended = make_stack(mutator, successors(1, Value{}));
  const Handle ephemeron{heap, make_ephemeron(mutator, key, suspended)};
  EXPECT_THAT(retaining_path(heap, stream), IsEmpty());
  const Handle far_key{heap, cons(1, cons(2, key))};
  EXPECT_THAT(retaining_path(heap, stream),
              ElementsAre(HasSubstr("handles"), HasSubstr("whose key is alive"),
                          StartsWith("the frames of Stack"), HasSubstr("frame CallFrame"),
                          StartsWith("the SRT of Successor"), StartsWith("the value of Caf"),
                          StartsWith("field 0 of From")));
}

}  // namespace
}  // namespace thunkery::test

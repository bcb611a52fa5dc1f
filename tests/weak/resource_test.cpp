#include <stdexcept>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

void count_release(void* count) { ++*static_cast<int*>(count); }

TEST(Resource, IsReleasedOnceAfterItDiesAndNeverInACollection) {
  int released = 0;
  Runtime runtime;
  Root resource{runtime.mutator, make_resource(runtime.mutator, &released, 100, count_release)};
  runtime.make_all_old();
  collect(interruptible(runtime.mutator));
  EXPECT_EQ(resource->data, &released);
  EXPECT_EQ(runtime.statistics().external_bytes, 100U);
  resource = Ref<Resource>{};
  runtime.major();
  EXPECT_EQ(released, 0);
  poll(runtime.mutator);
  EXPECT_EQ(released, 1);
  EXPECT_EQ(runtime.statistics().external_bytes, 0U);
}

TEST(Resource, IsReleasedOnceByHandByTheHeapsEndOrByAFailure) {
  int released = 0;
  {
    Runtime runtime;
    Mutator& mutator = runtime.mutator;
    const Root early{mutator, make_resource(mutator, &released, 1, count_release)};
    release(mutator, early);
    release(mutator, early);
    EXPECT_EQ(early->data, nullptr);
    EXPECT_THROW(set_external_bytes(mutator, early, 2), std::logic_error);
    EXPECT_EQ(released, 1);
    if (sizeof(std::size_t) == 8) {
      EXPECT_THROW(make_resource(mutator, &released, SIZE_MAX, count_release), std::length_error);
      EXPECT_EQ(released--, 2);
    }
    EXPECT_THROW(make_resource(mutator, nullptr, 0, nullptr), std::invalid_argument);
    make_resource(mutator, &released, 1, count_release);
  }
  EXPECT_EQ(released, 2);
}

TEST(Resource, ChurningLargeOnesKeepsMemoryBoundedWithNoPoll) {
  // Each lives while this many more are made, so some die young and some old.
  for (const std::size_t lifetime : {1U, 10U}) {
    int released = 0;
    Runtime runtime;
    const Root recent{runtime.mutator, make_array(runtime.mutator, lifetime)};
    std::uint64_t most = 0;
    for (std::size_t i = 0; i < 500; ++i) {
      const Value resource = make_resource(runtime.mutator, &released, 8 * mib, count_release);
      store(runtime.mutator, recent, i % lifetime, resource);
      most = std::max(most, runtime.statistics().external_bytes);
    }
    EXPECT_LE(most, 2 * lifetime * 8 * mib + 40 * mib);
    EXPECT_LE(runtime.statistics().major_collections, lifetime == 1 ? 0U : 50U);
  }
}

TEST(Resource, ViewsThatOwnNothingAddNoCollections) {
  int released = 0;
  Runtime runtime;
  const Root owner{runtime.mutator,
                   make_resource(runtime.mutator, &released, 64 * mib, count_release)};
  for (int i = 0; i < 5000; ++i) {
    make<Cell>(runtime.mutator, owner);
    make_resource(runtime.mutator, &released, 0, count_release);
  }
  EXPECT_EQ(runtime.statistics().collections(), 0U);
}

TEST(Resource, ThoseReleasedByHandAddNoCollections) {
  int released = 0;
  Runtime runtime;
  for (int i = 0; i < 1000; ++i) {
    release(runtime.mutator, make_resource(runtime.mutator, &released, 8 * mib, count_release));
  }
  EXPECT_EQ(runtime.statistics().collections(), 0U);
}

TEST(Resource, GrowingOnesPaceCollectionToo) {
  int released = 0;
  Runtime runtime;
  for (int i = 0; i < 200; ++i) {
    const Ref<Resource> resource = make_resource(runtime.mutator, &released, 0, count_release);
    set_external_bytes(runtime.mutator, resource, 8 * mib);
    ASSERT_LE(runtime.statistics().external_bytes, 64 * mib);
  }
}

}  // namespace
}  // namespace thunkery::test

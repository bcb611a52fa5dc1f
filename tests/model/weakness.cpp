// The random mutator's ephemerons, finalizers, resources and identities. Whatever the heap finds
// dead is flagged in the model, which must then never reach it.
#include <stdexcept>

#include "tests/model/api.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

struct Finalize : Function<1> {
  Node* node;
  Value key;
  Value call(Mutator& /*mutator*/, Value dead) const {
    if (dead != key || dead.closure()->info().header() != node->header) {
      throw std::runtime_error{"a finalizer was given another closure"};
    }
    node->dead() = true;
    return {};
  }
  static Code entry;
};
THUNKERY_FUNCTION(Finalize)

}  // namespace

void RandomMutator::use_an_ephemeron() {
  const Both existing =
      one_in(2) ? any_node([](const Node& node) { return node.weak.has_value(); }) : Both{};
  if (existing.node() != nullptr) {
    const auto [key, value] = *existing.node()->weak;
    const Ephemeron& real = *existing.real.as<Ephemeron>();
    thk_value c_key = thk_failed_value();
    thk_value c_value = thk_failed_value();
    require(thk_read_ephemeron(existing.real, &c_key, &c_value) == real.key().has_value(),
            "an ephemeron is both alive and dead");
    if (!real.key()) return;
    require(thk_same(c_key, *real.key()) && thk_same(c_value, *real.value()),
            "an ephemeron reads in two ways");
    return keep(one_in(2) ? Both{*real.key(), key} : Both{*real.value(), value});
  }
  const Both key = any_node();
  const bool is_weak_pointer = one_in(8);
  const Both value = is_weak_pointer ? key : any_value();
  const Both ephemeron = born_fixed(
      is_weak_pointer ? make_weak(mutator_, key.real) : api().make_ephemeron(key.real, value.real),
      {});
  ephemeron.node()->weak = {key.model, value.model};
  keep(ephemeron);
}

void RandomMutator::watch_for_death() {
  if (one_in(2)) {
    Node& node =
        graph_.add(Node{.header = info_of<Resource>().header(), .tag = Tag::last, .words = {}});
    const auto release = [](void* data) { static_cast<Node*>(data)->dead() = true; };
    return keep({api().make_resource(&node, below(4 * scale_), release), &node});
  }
  Both key = any_node();
  if (key.node() == nullptr) return;
  const Value function = make<Finalize>(keeping(mutator_, key.real), key.node(), key.real);
  api().add_finalizer(key.real, function);
}

void RandomMutator::use_a_resource() {
  const Both both =
      any_node([](const Node& node) { return node.header == info_of<Resource>().header(); });
  if (both.node() == nullptr) return;
  const auto resource = both.real.as<Resource>();
  const bool was_released = both.node()->is_released;
  require((in_c() ? thk_resource_data(resource) : resource->data) ==
              (was_released ? nullptr : both.node()),
          "a resource's data differs");
  if (!was_released && one_in(2)) {
    const std::size_t bytes = below(one_in(20) ? 1U << 28U : scale_);
    const Root kept{mutator_, resource};
    api().set_external_bytes(resource, bytes);
    return require(statistics().external_bytes >= bytes, "a resource's bytes are not counted");
  }
  api().release(resource);
  both.node()->is_released = true;
  require(both.node()->dead().exchange(false) != was_released,
          "a resource was not released exactly once");
}

void RandomMutator::check_an_identity() {
  const Both both = any_node();
  if (both.node() == nullptr) return;
  const std::uint64_t number = api().identity(both.real);
  if (both.node()->identity.value_or(number) != number)
    throw std::runtime_error{"an identity changed"};
  if (!both.node()->identity && !identities_.insert(number).second) {
    throw std::runtime_error{"an identity was given out twice"};
  }
  both.node()->identity = number;
}

}  // namespace thunkery::test

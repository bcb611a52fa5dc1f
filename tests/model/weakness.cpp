// The random mutator's ephemerons, finalizers, resources and identities. Whatever the heap finds
// dead is flagged in the model, which must then never reach it.
#include <stdexcept>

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

bool any(const Node& /*node*/) { return true; }

}  // namespace

void RandomMutator::use_an_ephemeron() {
  const Both existing =
      one_in(2) ? any_node([](const Node& node) { return node.weak.has_value(); }) : Both{};
  if (existing.node() != nullptr) {
    const auto [key, value] = *existing.node()->weak;
    const Ephemeron& real = *existing.real.as<Ephemeron>();
    if (real.key()) keep(one_in(2) ? Both{*real.key(), key} : Both{*real.value(), value});
    return;
  }
  const Both key = any_node(any);
  const Both value = any_value();
  const Both ephemeron = born_fixed(make_ephemeron(mutator_, key.real, value.real), {});
  ephemeron.node()->weak = {key.model, value.model};
  keep(ephemeron);
}

void RandomMutator::watch_for_death() {
  if (one_in(2)) {
    Node& node =
        graph_.add(Node{.header = info_of<Resource>().header(), .tag = Tag::last, .words = {}});
    const auto release = [](void* data) { static_cast<Node*>(data)->dead() = true; };
    return keep({make_resource(mutator_, &node, below(4 * scale_), release), &node});
  }
  Both key = any_node(any);
  if (key.node() == nullptr) return;
  const Value function = make<Finalize>(keeping(mutator_, key.real), key.node(), key.real);
  add_finalizer(mutator_, key.real, function);
}

void RandomMutator::use_a_resource() {
  const Both both =
      any_node([](const Node& node) { return node.header == info_of<Resource>().header(); });
  if (both.node() == nullptr) return;
  const auto resource = both.real.as<Resource>();
  if (resource->data == nullptr) return release(mutator_, resource);
  if (one_in(2))
    return set_external_bytes(mutator_, resource, below(one_in(20) ? 1U << 28U : scale_));
  release(mutator_, resource);
  require(both.node()->dead().exchange(false), "a resource was not released when asked");
}

void RandomMutator::check_an_identity() {
  const Both both = any_node(any);
  if (both.node() == nullptr) return;
  const std::uint64_t number = identity(mutator_, both.real);
  if (both.node()->identity.value_or(number) != number)
    throw std::runtime_error{"an identity changed"};
  if (!both.node()->identity && !identities_.insert(number).second) {
    throw std::runtime_error{"an identity was given out twice"};
  }
  both.node()->identity = number;
}

}  // namespace thunkery::test

// Structural comparison. Nothing here allocates in the heap, so plain pointers into it stay good.
#include "primitives/compare.hpp"

#include <absl/container/inlined_vector.h>

#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

using Order = std::partial_ordering;

/// `compare` orders every float. The operators follow IEEE 754, so to them a value that holds a
/// NaN is not even equal to itself.
enum class Floats : bool { ieee, total };

template <Floats Mode>
class Comparison {
 public:
  Order operator()(Value a, Value b) {
    Order order = compare_heads(a, b);
    while (std::is_eq(order) && !pending_.empty()) {
      Fields& next = pending_.back();
      a = *next.left++;
      b = *next.right++;
      // Now, so that a list takes no room however long it is.
      if (--next.count == 0) pending_.pop_back();
      order = compare_heads(a, b);
    }
    return order;
  }

 private:
  struct Fields {
    const Value* left;
    const Value* right;
    std::size_t count;
  };

  /// Comparing cyclic values would otherwise take all of the machine's memory.
  static constexpr std::size_t most_pending = std::size_t{1} << 20U;

  static Order compare_reals(double x, double y) {
    return Mode == Floats::total ? order_totally(x, y) : x <=> y;
  }

  static Order compare_real_arrays(std::span<double> xs, std::span<double> ys) {
    Order order = xs.size() <=> ys.size();
    for (std::size_t i = 0; std::is_eq(order) && i < xs.size(); ++i) {
      order = compare_reals(xs[i], ys[i]);
    }
    return order;
  }

  static Order compare_customs(Value a, Value b) {
    Order order = closure_of(a).info()->name() <=> closure_of(b).info()->name();
    if (std::is_neq(order)) return order;
    if (visit_boxed_integer(a, [&]<class T>(T left) { order = left.n <=> unbox<T>(b).n; })) {
      return order;
    }
    return std::compare_three_way{}(channel_of(a).get(), channel_of(b).get());
  }

  /// Compares all but the fields, which it leaves pending.
  [[gnu::always_inline]] Order compare_heads(Value a, Value b) {
    if (Mode == Floats::total && a.bits() == b.bits()) return Order::equivalent;
    a = past_forwards(a);
    b = past_forwards(b);
    if (a.is_immediate()) return b.is_immediate() ? a.as_integer() <=> b.as_integer() : Order::less;
    if (b.is_immediate()) return Order::greater;
    if (tag_of(a) != tag_of(b)) return tag_of(a) <=> tag_of(b);

    switch (tag_of(a)) {
      case BlockTag::string:
        return text_of(a) <=> text_of(b);
      case BlockTag::real:
        return compare_reals(unbox<double>(a), unbox<double>(b));
      case BlockTag::real_array:
        return compare_real_arrays(reals_of(a), reals_of(b));
      case BlockTag::custom:
        return compare_customs(a, b);
      case BlockTag::object:
        return object_id(a) <=> object_id(b);
      case BlockTag::function:
        throw_invalid_argument("compare: functional value");
      case BlockTag::abstract:
        throw_invalid_argument("compare: abstract value");
      default:
        break;
    }
    const std::span<const Value> left = fields_of(a);
    const std::span<const Value> right = fields_of(b);
    if (left.size() == right.size() && !left.empty()) {
      if (pending_.size() == most_pending) throw_predefined(Predefined::out_of_memory);
      pending_.push_back({left.data(), right.data(), left.size()});
    }
    return left.size() <=> right.size();
  }

  absl::InlinedVector<Fields, 16> pending_;
};

template <Floats Mode>
[[gnu::noinline]] Order compare_structures(Value a, Value b) {
  return Comparison<Mode>{}(a, b);
}

template <Floats Mode>
Order compare_values(Value a, Value b) {
  if (a.is_immediate() && b.is_immediate()) return a.as_integer() <=> b.as_integer();
  return compare_structures<Mode>(a, b);
}

template <bool (*Holds)(Order)>
bool relate_values(Value a, Value b) {
  return Holds(compare_values<Floats::ieee>(a, b));
}

}  // namespace

void add_compare_primitives(Primitives& primitives) {
  primitives.add("caml_compare",
                 [](Value a, Value b) { return as_sign(compare_values<Floats::total>(a, b)); });
  primitives.add<relate_values<std::is_eq>>("caml_equal");
  primitives.add<relate_values<std::is_neq>>("caml_notequal");
  primitives.add<relate_values<std::is_lt>>("caml_lessthan");
  primitives.add<relate_values<std::is_lteq>>("caml_lessequal");
  primitives.add<relate_values<std::is_gt>>("caml_greaterthan");
  primitives.add<relate_values<std::is_gteq>>("caml_greaterequal");
}

}  // namespace ocamlrun

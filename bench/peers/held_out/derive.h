// `derive` in C++, for a conservative collector. held_out.ml defines it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "workloads.h"

namespace peers::symbolic {

enum class Kind : std::uint8_t { add, mul, pow, num, zero, one, x };

// A pointer whose low bits hold the kind of its node, so that no node is larger than two words.
class Expr {
 public:
  Expr(const void* node, Kind kind)
      : tagged_{static_cast<const std::byte*>(node) + static_cast<std::size_t>(kind)} {}

  [[nodiscard]] Kind kind() const {
    return static_cast<Kind>(reinterpret_cast<std::uintptr_t>(tagged_) % 8);
  }

  template <class Node>
  [[nodiscard]] const Node& as() const {
    return *reinterpret_cast<const Node*>(tagged_ - static_cast<std::size_t>(kind()));
  }

 private:
  const std::byte* tagged_;
};

struct Pair {
  Expr a;
  Expr b;
};
struct Power {
  Expr base;
  Int exponent;
};

inline Expr constant(Kind kind) {
  alignas(8) static constexpr std::array<std::byte, 8> no_fields{};
  return {no_fields.data(), kind};
}

template <class Memory>
Expr pair(Kind kind, Expr a, Expr b) {
  return {create<Memory, Pair>(a, b), kind};
}

template <class Memory>
Expr power(Expr base, Int exponent) {
  return {create<Memory, Power>(base, exponent), Kind::pow};
}

template <class Memory>
Expr number(Int k) {
  return {create<Memory, Int>(k), Kind::num};
}

template <class Memory>
Expr plus(Expr a, Expr b) {
  if (a.kind() == Kind::zero) return b;
  return b.kind() == Kind::zero ? a : pair<Memory>(Kind::add, a, b);
}

template <class Memory>
Expr times(Expr a, Expr b) {
  if (a.kind() == Kind::zero || b.kind() == Kind::zero) return constant(Kind::zero);
  if (a.kind() == Kind::one) return b;
  return b.kind() == Kind::one ? a : pair<Memory>(Kind::mul, a, b);
}

template <class Memory>
Expr generate(Int depth, Int seed) {
  const Int choice = (seed >> 4) & 7;
  if (depth == 0) return choice < 6 ? constant(Kind::x) : number<Memory>(2 + (seed & 7));
  const Expr a = generate<Memory>(depth - 1, next_random(seed));
  if (choice == 0) return power<Memory>(a, 2 + (seed & 3));
  const Expr b = generate<Memory>(depth - 1, next_random((seed >> 1) + 1));
  return pair<Memory>(choice < 5 ? Kind::add : Kind::mul, a, b);
}

template <class Memory>
Expr derivative(Expr e) {
  switch (e.kind()) {
    case Kind::add: {
      const auto [a, b] = e.as<Pair>();
      const Expr left = derivative<Memory>(a);
      return plus<Memory>(left, derivative<Memory>(b));
    }
    case Kind::mul: {
      const auto [a, b] = e.as<Pair>();
      const Expr left = times<Memory>(derivative<Memory>(a), b);
      return plus<Memory>(left, times<Memory>(a, derivative<Memory>(b)));
    }
    case Kind::pow: {
      const auto [a, k] = e.as<Power>();
      const Expr factor = number<Memory>(k);
      const Expr outer = times<Memory>(factor, k == 2 ? a : power<Memory>(a, k - 1));
      return times<Memory>(outer, derivative<Memory>(a));
    }
    default:
      return constant(e.kind() == Kind::x ? Kind::one : Kind::zero);
  }
}

inline Int raised(Int x, Int k) { return k == 1 ? x : wrap(x * raised(x, k - 1)); }

inline Int eval(Int x, Expr e) {
  switch (e.kind()) {
    case Kind::add:
      return wrap(eval(x, e.as<Pair>().a) + eval(x, e.as<Pair>().b));
    case Kind::mul:
      return wrap(eval(x, e.as<Pair>().a) * eval(x, e.as<Pair>().b));
    case Kind::pow:
      return raised(eval(x, e.as<Power>().base), e.as<Power>().exponent);
    case Kind::num:
      return e.as<Int>();
    case Kind::x:
      return x;
    default:
      return e.kind() == Kind::one ? 1 : 0;
  }
}

template <class Memory>
Int derive(Int n) {
  for (const Kind kind : {Kind::mul, Kind::pow, Kind::num}) {
    Memory::allow_pointer_tag(static_cast<std::size_t>(kind));
  }
  List<Expr>* kept = nullptr;
  Int acc = 0;
  for (Int i = 1, seed = 1; i <= n; ++i, seed = next_random(next_random(next_random(seed)))) {
    Expr e = generate<Memory>(5, seed);
    for (int order = 0; order < 4; ++order) e = derivative<Memory>(e);
    acc = mix(acc, eval(3, e));
    if (i % 16 == 0) kept = create<Memory, List<Expr>>(e, kept);
  }
  while (kept != nullptr) acc = mix(acc, eval(5, pop<Keep>(kept)));
  return acc;
}

}  // namespace peers::symbolic

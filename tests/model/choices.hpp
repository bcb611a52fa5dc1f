// Where the random mutator's decisions come from: a seed, or a fuzzer's bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace thunkery::test {

class Choices {
 public:
  /// They never run out.
  explicit Choices(std::uint64_t seed) : state_{seed} {}
  /// Each step takes one record of the script, however much it asks for, so a change to one step
  /// leaves the later ones as they were. The record's bytes are its first choices, and the seed of
  /// the rest.
  explicit Choices(std::span<const std::uint8_t> script) : is_scripted_{true}, script_{script} {}

  /// False once the script has ended.
  bool begin_step() {
    if (!is_scripted_) return true;
    record_ = script_.first(std::min(record_size, script_.size()));
    script_ = script_.subspan(record_.size());
    state_ = 0;
    for (const std::uint8_t byte : record_) state_ = state_ << 8U | byte;
    return !record_.empty();
  }

  /// SplitMix64, whose state is cheap enough to set at every step.
  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31U);
  }

  std::size_t below(std::size_t bound) {
    std::uint64_t number = 0;
    for (std::size_t rest = bound - 1; rest != 0; rest >>= 8U) {
      if (record_.empty()) return static_cast<std::size_t>(bits() % bound);
      number = number << 8U | record_.front();
      record_ = record_.subspan(1);
    }
    return static_cast<std::size_t>(number % bound);
  }

  bool one_in(std::size_t n) { return below(n) == n - 1; }

  template <class T>
  T one_of(std::initializer_list<T> all) {
    return all.begin()[below(all.size())];
  }

 private:
  static constexpr std::size_t record_size = 8;

  bool is_scripted_ = false;
  std::span<const std::uint8_t> script_;
  std::span<const std::uint8_t> record_;
  std::uint64_t state_ = 0;
};

}  // namespace thunkery::test

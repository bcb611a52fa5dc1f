// Arrays that cost only as much as is used of them.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace ocamlrun {

struct Unmap {
  std::size_t bytes;
  void operator()(void* start) const;
};

/// Throws FatalError. All but the last `small_bytes` are in huge pages, if the system has any.
std::unique_ptr<void, Unmap> map_zeros(std::size_t bytes, std::size_t small_bytes);

/// Its elements start as zeros. For a large program, faulting in small pages would take longer than
/// filling them.
template <class T>
class Pages : public std::span<T> {
 public:
  Pages() = default;
  /// The last `small_count` elements are in small pages.
  explicit Pages(std::size_t count, std::size_t small_count = 0)
      : memory_{map_zeros(count * sizeof(T), small_count * sizeof(T))} {
    std::span<T>::operator=({static_cast<T*>(memory_.get()), count});
  }

 private:
  std::unique_ptr<void, Unmap> memory_;
};

}  // namespace ocamlrun

// What `verify`, `protect` and `track-allocations` attach to a heap.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "gc/collect/observer.hpp"
#include "verify/allocation_sites.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

class Debugger final : public gc::Observer {
 public:
  using Handler = std::function<void(std::span<const Violation>)>;

  explicit Debugger(const Options& options);
  /// Null if the heap has none of those options.
  static Debugger* of(const gc::HeapCore& heap);

  void set_handler(Handler handler);
  /// Adds the backtraces, and the heap's language, to what has just been found.
  static void add_context(const gc::HeapCore& heap, std::span<Violation> violations);
  /// Returns only if there is nothing but warnings. Each kind of those is shown once.
  void report(const gc::HeapCore& heap, std::vector<Violation> violations, bool may_throw = true);

  void before_collection(gc::HeapCore& heap) override;
  void after_collection(gc::HeapCore& heap, const CollectionReport& report) override;
  [[nodiscard]] bool checks_uses() const override { return verifies_; }
  void before_following(gc::HeapCore& heap, const Value& slot) noexcept override;
  void after_tracing(gc::Extent extent) noexcept override;
  void before_filling(Address start, std::size_t bytes) noexcept override;
  [[nodiscard]] bool watches_allocation() const override {
    return sites_.has_value() || checks_each_allocation_;
  }
  void before_claiming(gc::HeapCore& heap, Address start, std::size_t bytes) override;
  void after_claiming(Address start, std::size_t bytes) noexcept override;
  void on_misuse(gc::HeapCore& heap, const Violation& violation, Code* culprit) override;

 private:
  void set_moment(std::span<Violation> violations, const char* moment,
                  Violation::Origin origin) const;
  bool is_a_repeated_warning(const Violation& violation);

  bool verifies_;
  /// Under `debug`.
  bool checks_each_allocation_;
  std::optional<AllocationSites> sites_;
  std::uint64_t collection_ = 0;

  /// Misuse can be reported on any thread.
  std::mutex mutex_;
  Handler handler_;
  std::set<std::pair<Address, Address>> warned_of_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier

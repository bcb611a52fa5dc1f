// `stats` and `log`, as text and as JSON.
#include "gc/heap_core.hpp"
#include "verify/profiling/output_file.hpp"
#include "verify/profiling/profiling.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

class Summary final : public gc::Observer {
 public:
  Summary(const std::string& path, Format format)
      : file_{format == Format::json ? "stats-json" : "stats", path}, format_{format} {}

  void at_end(gc::HeapCore& heap) override {
    const Statistics statistics = heap.statistics();
    file_.write(format_ == Format::json ? to_json(statistics) + '\n' : to_string(statistics));
  }

 private:
  OutputFile file_;
  Format format_;
};

class Log final : public gc::Observer {
 public:
  Log(const std::string& path, Format format)
      : file_{format == Format::json ? "log-json" : "log", path}, format_{format} {}

  void after_collection(gc::HeapCore& /*heap*/, const CollectionReport& report) override {
    file_.write((format_ == Format::json ? to_json(report) : to_string(report)) + '\n');
  }

 private:
  OutputFile file_;
  Format format_;
};

}  // namespace

std::unique_ptr<gc::Observer> make_summary(const std::string& path, Format format) {
  return std::make_unique<Summary>(path, format);
}

std::unique_ptr<gc::Observer> make_log(const std::string& path, Format format) {
  return std::make_unique<Log>(path, format);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling

// The command line that the C++ peers share: NAME SIZE in, a checksum and any stalls out.
#pragma once

#include <pthread.h>
#include <sys/mman.h>

#include <charconv>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "held_out/align.h"
#include "held_out/derive.h"
#include "held_out/graph.h"
#include "held_out/series.h"
#include "latency.h"
#include "stalls.hpp"
#include "workloads.h"

namespace peers {

[[noreturn]] inline void fail(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  std::_Exit(EXIT_FAILURE);
}

inline void* checked(void* memory) {
  if (memory == nullptr) fail("out of memory");
  return memory;
}

template <class Memory>
Int deep_on_big_stack(Int size) {
  constexpr std::size_t stack_bytes = std::size_t{1} << 30;
  const auto replace_size_by_checksum = [](void* argument) -> void* {
    Int& value = *static_cast<Int*>(argument);
    value = deep<Memory>(value);
    return nullptr;
  };
  // The C library would map the stack by an internal call, which huge_pages.cpp does not see.
  void* stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  Int value = size;
  pthread_attr_t attributes;
  pthread_t thread{};
  if (stack == MAP_FAILED || pthread_attr_init(&attributes) != 0 ||
      pthread_attr_setstack(&attributes, stack, stack_bytes) != 0 ||
      Memory::create_thread(&thread, &attributes, replace_size_by_checksum, &value) != 0) {
    fail("cannot start a thread with a 1 GiB stack");
  }
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return value;
}

inline std::optional<Int> parse_size(std::string_view text) {
  Int size = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, size);
  if (error != std::errc{} || stop != end || size < 0) return std::nullopt;
  return size;
}

template <class Memory>
Int checksum(std::string_view name, Int size, std::optional<bench::Stalls>& stalls) {
  if ((name == "trees" || name == "window") && size > 40) fail("the size is a depth, at most 40");
  if (name == "lists") return lists<Memory>(size);
  if (name == "trees") return trees<Memory>(size);
  if (name == "map") return map<Memory>(size);
  if (name == "table") return table<Memory>(size);
  if (name == "queue") return queue<Memory>(size);
  if (name == "deep") return deep_on_big_stack<Memory>(size);
  if constexpr (!Memory::is_manual) {
    if (name == "window") return window<Memory>(size, stalls.emplace());
    if (name == "cache") return cache<Memory>(size, stalls.emplace());
    if (name == "derive") return symbolic::derive<Memory>(size);
    if (name == "graph") return network::graph<Memory>(size);
    if (name == "series") return readings::series<Memory>(size);
    if (name == "align") return distance::align<Memory>(size);
  }
  fail(
      "unknown workload; choose from lists, trees, map, table, queue, deep and, with a collector, "
      "window, cache, derive, graph, series, align");
}

template <class Memory>
int run(int argc, char** argv) {
  if (argc == 2 && std::string_view{argv[1]} == "--version") {
    Memory::print_version();
    return EXIT_SUCCESS;
  }
  const std::optional<Int> size = argc == 3 ? parse_size(argv[2]) : std::nullopt;
  if (!size) fail("expected NAME SIZE, or --version");
  Memory::start();
  std::optional<bench::Stalls> stalls;
  std::printf("%lld\n", static_cast<long long>(checksum<Memory>(argv[1], *size, stalls)));
  if (stalls) std::fputs(stalls->line().c_str(), stdout);
  return EXIT_SUCCESS;
}

}  // namespace peers

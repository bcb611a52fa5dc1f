// From C to a running program. No shell sees a name or an argument.
#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace lazy {

/// Runs the C compiler that built the runtime, with CFLAGS after its own flags.
void build(const std::string& c, const std::filesystem::path& executable);

/// Builds it, and replaces this process by it. The first argument is the program's name.
[[noreturn]] void run(const std::string& c, std::span<char*> arguments);

}  // namespace lazy

// Timing each feature, and printing them all as one table.
#pragma once

namespace microbench {

/// As feature/NAME/LANGUAGE/N.
void register_features();

/// Runs those that the flags select, and prints the least time of each in Markdown.
void print_table_of_features();

}  // namespace microbench

#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "experiments/report/inputs.hpp"

namespace gclab {

/// Writes `out/index.html`, and `out/figures/`, from result folders and GC logs, and returns the
/// findings with which the page opens, a sentence each. `out` is new, empty, an earlier report, or
/// one of the result folders; anything else is an InputError.
std::vector<std::string> write_report(const ReportInputs& inputs, const std::filesystem::path& out);

/// An input that cannot be read is an InputError too.
std::vector<std::string> write_report(std::span<const std::filesystem::path> inputs,
                                      const std::filesystem::path& out);

/// Reasons to doubt a report on these inputs, such as checksums that disagree or a cut-off event.
std::vector<std::string> warnings_about(const ReportInputs& inputs);

}  // namespace gclab

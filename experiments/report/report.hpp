#pragma once

#include <filesystem>
#include <span>

namespace gclab {

/// Writes `out/index.html`, and `out/figures/`, from result folders and GC logs. `out` is new,
/// empty, an earlier report, or one of the result folders; anything else is an InputError, as is an
/// input that cannot be read.
void write_report(std::span<const std::filesystem::path> inputs, const std::filesystem::path& out);

}  // namespace gclab

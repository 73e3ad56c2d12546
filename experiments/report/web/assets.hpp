#pragma once

#include <string_view>

namespace gclab::presentation {

/// dygraphs, and the files beside this one.
extern const std::string_view page_styles;
extern const std::string_view page_scripts;

}  // namespace gclab::presentation

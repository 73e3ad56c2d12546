#pragma once

#include <string>
#include <string_view>

namespace gclab::lisp {

/// The message for an unbound variable. It tells a feature that is left out from a typo.
std::string why_unbound(std::string_view name);

}  // namespace gclab::lisp

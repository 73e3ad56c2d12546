#pragma once

// An invocation as CBOR (RFC 8949): how it is stored, and how it passes between processes.

#include <string>
#include <string_view>

#include "experiments/results/invocation.hpp"

namespace gclab {

std::string encode_invocation(const Invocation& invocation);

/// A missing field keeps its default and an unknown one is ignored. Throws InputError for bytes
/// that are no invocation.
Invocation decode_invocation(std::string_view bytes);

}  // namespace gclab

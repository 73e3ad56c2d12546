#include "runtime/errors.hpp"

#include <fmt/format.h>

namespace gclab {

OutOfMemory::OutOfMemory(std::string_view reason, Bytes requested, Bytes in_use, Bytes heap)
    : runtime_error{fmt::format(
          "out of memory: {}: asked for {} with {} live or leaked in a heap of {}", reason,
          to_string(requested), to_string(in_use), to_string(heap))},
      requested{requested},
      in_use{in_use} {}

}  // namespace gclab

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "experiments/results/checksums.hpp"

namespace gclab {

/// 64-bit FNV-1a. Unlike std::hash it is the same in every build, so it can name stored things.
inline std::string stable_digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return checksum_text(hash);
}

}  // namespace gclab

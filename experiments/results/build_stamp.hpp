#pragma once

namespace gclab {

struct BuildStamp {
  const char* version;
  const char* commit;
  const char* compiler;
  const char* flags;
};

/// Defined in the file that build_stamp.cmake writes.
extern const BuildStamp build_stamp;

}  // namespace gclab

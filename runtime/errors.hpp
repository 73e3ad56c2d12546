#pragma once

#include <stdexcept>

#include "runtime/units.hpp"

namespace gclab {

/// Bad usage or input. The message names the cause and the nearest valid value.
struct InputError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The managed heap cannot hold a request. The heap is whole, so a program may catch it and go on.
struct OutOfMemory : std::runtime_error {
  OutOfMemory(std::string_view reason, Bytes requested, Bytes in_use, Bytes heap);

  Bytes requested;
  Bytes in_use;
};

/// Unwinds a thread at its next poll or wait, because another thread has failed.
struct Cancelled : std::exception {};

}  // namespace gclab

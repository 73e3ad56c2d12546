#pragma once

// Reads the heap dumps that HotSpot writes.

#include <cstdint>
#include <string>

#include "runtime/events.hpp"
#include "workloads/hprof/classes.hpp"

namespace gclab::hprof {

struct DumpedObject {
  Id id;
  /// Its place in DumpedClasses::types. Each reading of a file gives the same.
  std::uint32_t type_index;
  const java::Type& type;
  /// Zero unless it is an array.
  std::uint32_t length;
};

/// An id that is not zero may still name no object.
class Visitor {
 public:
  virtual ~Visitor() = default;

  /// Each class is an object too, which holds its static fields. Those come last.
  virtual void on_object(const DumpedObject& object) = 0;
  /// A slot of the last object, or its `referent_slot`, is not null.
  virtual void on_reference(std::uint32_t /*slot*/, Id /*target*/) {}
  /// Every class is a root of kind `static_field`.
  virtual void on_root(RootKind /*kind*/, Id /*target*/) {}
};

/// Streams a plain or gzip file. Throws InputError, with the cause and the offset, unless the file
/// holds one whole dump.
DumpedClasses read_dump(const std::string& path, Visitor& visitor);

}  // namespace gclab::hprof

#pragma once

#include <memory>
#include <string>

#include "workloads/recording/format.hpp"

namespace gclab::recording {

/// Makes a recording in memory, compressing as it goes. The summary comes first in a file, but is
/// known last.
class Writer {
 public:
  Writer();
  ~Writer();

  void add(const Event& event);
  /// Adds the `end`, counts the events in the summary, and returns the whole file.
  std::string finish(Preface& preface);

 private:
  class Frame;

  std::unique_ptr<Frame> events_;
  std::uint64_t count_ = 0;
};

}  // namespace gclab::recording

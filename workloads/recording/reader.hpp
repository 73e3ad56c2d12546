#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "workloads/recording/format.hpp"

namespace gclab::recording {

/// Streams a recording. Every member throws InputError, which gives the file, the offset and the
/// cause, for a file that is truncated, corrupt or of a newer version.
class Reader {
 public:
  /// A frame may look back 1 MiB, which bounds the memory that reading takes.
  static constexpr int window_log = 20;

  /// Reads the preface, and checks its checksum.
  explicit Reader(const std::string& path);
  ~Reader();

  const Preface& preface() const { return preface_; }

  /// Its types, threads, roots and globals exist. Slots are left to whoever knows the objects.
  /// The `end` comes only once the checksum has been checked. The result lasts until the next call.
  const Event& next() {
    if (next_ == decoded_.size()) decode_some();
    return decoded_[next_++];
  }
  /// Checks the checksum of the events without decoding them.
  void skip_to_end();

 private:
  class Input;

  java::Type read_type();
  void decode_some();
  void check(const Event& event) const;
  void check_allocation(const Event& event) const;

  std::unique_ptr<Input> input_;
  Preface preface_;
  std::vector<Event> decoded_;
  std::size_t next_ = 0;
  std::uint64_t events_ = 0;
};

}  // namespace gclab::recording

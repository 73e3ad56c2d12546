#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace gclab::hprof {

/// Names an object or a string. HotSpot uses addresses. Zero is null.
using Id = std::uint64_t;

inline std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  if (bytes.size() == sizeof value) {
    std::memcpy(&value, bytes.data(), bytes.size());
    return __builtin_bswap64(value);
  }
  for (const std::uint8_t byte : bytes) value = value << 8 | byte;
  return value;
}

/// The bytes of a plain or gzip file. Every member throws InputError.
class Input {
 public:
  /// The most that can be taken at once.
  static constexpr std::size_t capacity = 1 << 21;

  explicit Input(const std::string& path);

  /// Names the file and the offset, which for gzip counts the unpacked bytes.
  [[noreturn]] void fail(std::string_view cause) const;
  void require(bool holds, const char* fault) const {
    if (!holds) [[unlikely]] {
      fail(fault);
    }
  }

  std::uint64_t offset() const { return end_offset_ - (end_ - next_); }
  bool is_at_end() { return next_ == end_ && !fill(1); }

  /// Valid until the next call.
  std::string_view take(std::size_t count) {
    if (end_ - next_ < count) require(fill(count), "the dump is truncated");
    next_ += count;
    return {buffer_.data() + next_ - count, count};
  }
  void skip(std::uint64_t count);
  std::uint64_t number(std::uint32_t size) { return big_endian(take(size)); }
  Id id() { return number(id_size); }

  std::uint32_t id_size = 0;

 private:
  /// Says whether `count` bytes are now at hand.
  bool fill(std::size_t count);

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_ = std::vector<char>(capacity);
  std::size_t next_ = 0, end_ = 0;
  std::uint64_t end_offset_ = 0;
};

}  // namespace gclab::hprof

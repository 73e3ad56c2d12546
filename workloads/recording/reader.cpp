#include "workloads/recording/reader.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <limits>
#include <vector>

#include "runtime/address.hpp"
#include "runtime/errors.hpp"

namespace gclab::recording {

/// The content of one zstd frame after another.
class Reader::Input {
 public:
  explicit Input(const std::string& path) : path_(path), file_(path, std::ios::binary) {
    if (!file_) throw InputError{fmt::format("cannot read '{}': {}", path, std::strerror(errno))};
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, Reader::window_log);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError{fmt::format("{}: at byte {} of its content: {}", path_,
                                 content_offset_ - (end_ - next_), cause)};
  }
  void require(bool holds, const char* fault) const {
    if (!holds) [[unlikely]] {
      fail(fault);
    }
  }

  [[gnu::always_inline]] std::uint8_t byte() {
    if (next_ == end_) [[unlikely]] {
      require(refill(), "a frame ends too soon");
    }
    return *next_++;
  }

  /// In LEB128.
  template <class Number>
  [[gnu::always_inline]] Number number() {
    const std::uint8_t first = byte();
    return first < 0x80 ? first : long_number(first, std::numeric_limits<Number>::digits);
  }

  std::string text(std::size_t length) {
    std::string read(length, '\0');
    for (char& letter : read) letter = static_cast<char>(byte());
    return read;
  }

  void skip_frame() {
    while (refill()) {
    }
    next_ = end_;
  }
  /// zstd checks a frame's checksum at its end.
  void end_frame() {
    require(next_ == end_ && !refill(), "a frame goes on past its end");
    frame_has_ended_ = false;
  }
  void end_file() {
    if (has_packed_bytes()) fail_in_file("there is more after the end of the recording");
  }

 private:
  [[noreturn]] void fail_in_file(std::string_view cause) const {
    throw InputError{
        fmt::format("{}: at byte {}: {}", path_, file_offset_ - (in_.size - in_.pos), cause)};
  }

  std::uint64_t long_number(std::uint8_t first, int bits) {
    std::uint64_t value = first & 0x7f;
    for (int shift = 7;; shift += 7) {
      const std::uint64_t part = byte();
      require(bits - shift > 7 || part >> (bits - shift) == 0, "a number is too large");
      value |= (part & 0x7f) << shift;
      if (part < 0x80) return value;
    }
  }

  bool has_packed_bytes() {
    if (in_.pos == in_.size) {
      const std::size_t count = file_.read(packed_.data(), std::ssize(packed_)).gcount();
      in_ = {packed_.data(), count, 0};
      file_offset_ += count;
    }
    return in_.size != 0;
  }

  /// Returns false at the end of the frame.
  bool refill() {
    ZSTD_outBuffer out{content_.data(), content_.size(), 0};
    while (out.pos == 0 && !frame_has_ended_) {
      if (!has_packed_bytes()) fail_in_file("the recording is truncated");
      const std::size_t left = ZSTD_decompressStream(context_.get(), &out, &in_);
      if (ZSTD_isError(left) != 0) {
        fail_in_file(fmt::format("it is corrupt, or no recording ({})", ZSTD_getErrorName(left)));
      }
      frame_has_ended_ = left == 0;
    }
    next_ = content_.data();
    end_ = next_ + out.pos;
    content_offset_ += out.pos;
    return out.pos != 0;
  }

  std::string path_;
  std::ifstream file_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<char> packed_ = std::vector<char>(ZSTD_DStreamInSize());
  std::vector<std::uint8_t> content_ = std::vector<std::uint8_t>(ZSTD_DStreamOutSize());
  ZSTD_inBuffer in_{};
  const std::uint8_t *next_ = nullptr, *end_ = nullptr;
  /// Of the ends of the two buffers.
  std::uint64_t file_offset_ = 0, content_offset_ = 0;
  bool frame_has_ended_ = false;
};

Reader::Reader(const std::string& path) : input_(std::make_unique<Input>(path)) {
  for (const std::uint8_t letter : signature) {
    input_->require(input_->byte() == letter, "it is not a gclab recording");
  }
  if (const auto version = input_->number<std::uint32_t>(); version != format_version) {
    input_->fail(fmt::format("its format is version {}, and this gclab reads only version {}",
                             version, format_version));
  }
  Summary& summary = preface_.summary;
  for_each_figure(summary, [&](auto& figure) { figure = input_->number<std::uint64_t>(); });
  input_->require(summary.threads >= 1 && summary.threads <= most_threads &&
                      summary.globals <= most_globals &&
                      summary.peak_live_bytes <= addressable.count,
                  "its threads, global roots or live size are out of range");
  const auto types = input_->number<std::uint32_t>();
  input_->require(types <= java::most_types, "there are too many types");
  while (preface_.types.size() < types) preface_.types.push_back(read_type());
  input_->end_frame();
}

Reader::~Reader() = default;

java::Type Reader::read_type() {
  Input& input = *input_;
  const auto name_length = input.number<std::uint32_t>();
  input.require(name_length <= longest_name, "a type's name is too long");
  java::Type type{input.text(name_length), java::Kind{input.byte()}, input.number<std::uint32_t>()};
  input.require(type.kind <= java::Kind::phantom_reference, "a type is of no known kind");
  const bool has_valid_size =
      type.kind == java::Kind::reference_array ? type.size == java::reference_size
      : type.is_array()                        ? std::has_single_bit(type.size) && type.size <= 8
                        : type.size >= type.fields_begin() && type.size <= java::largest_instance &&
                              type.size % object_alignment.count == 0;
  input.require(has_valid_size, "a type has an impossible size");

  std::uint32_t free = type.fields_begin();
  for (auto slots = input.number<std::uint32_t>(); slots > 0; --slots) {
    const auto offset = input.number<std::uint32_t>();
    input.require(offset >= free && offset < type.size && offset % java::reference_size == 0,
                  "a type has a misplaced slot");
    type.slot_offsets.push_back(offset);
    free = offset + java::reference_size;
  }
  return type;
}

[[gnu::always_inline]] inline void Reader::check(const Event& event) const {
  const Input& input = *input_;
  input.require(event.object.root() < most_roots && event.other.root() < most_roots,
                "a thread has too many roots");
  switch (event.op) {
    case Op::allocate:
    case Op::allocate_reference:
      return check_allocation(event);
    case Op::load:
      return input.require(event.other.root() != 0, "an event sets root 0");
    case Op::fetch:
      input.require(event.object.root() != 0, "an event sets root 0");
      [[fallthrough]];
    case Op::publish:
      return input.require(event.index < preface_.summary.globals, "there is no such global root");
    case Op::thread:
    case Op::await:
      return input.require(event.index < preface_.summary.threads, "there is no such thread");
    default:
      return input.require(event.op <= Op::exit, "an event is of no known kind");
  }
}

void Reader::check_allocation(const Event& event) const {
  input_->require(event.object.root() != 0, "an event sets root 0");
  input_->require(event.index < preface_.types.size(), "there is no such type");
  const java::Type& type = preface_.types[event.index];
  input_->require(type.is_reference() == (event.op == Op::allocate_reference) &&
                      event.count <= (type.is_array() ? java::longest_array : 0),
                  "an allocation does not suit its type");
}

void Reader::decode_some() {
  Input& input = *input_;
  decoded_.assign(512, {});
  next_ = 0;
  for (Event& event : decoded_) {
    event.op = Op{input.byte()};
    for_each_operand(
        event, [&](std::uint32_t & operand)
                   __attribute__((always_inline)) { operand = input.number<std::uint32_t>(); });
    check(event);
    if (event.op == Op::end) [[unlikely]] {
      input.require(events_ == preface_.summary.events, "its summary counts other events");
      input.end_frame();
      return input.end_file();
    }
    ++events_;
  }
}

void Reader::skip_to_end() {
  input_->skip_frame();
  input_->end_file();
}

}  // namespace gclab::recording

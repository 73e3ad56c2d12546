#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "runtime/collector.hpp"
#include "runtime/heap_memory.hpp"

namespace gclab {

/// Hands out a range from one end, to one thread.
struct BumpPointer {
  [[gnu::always_inline]] Address allocate(Bytes size) {
    const Address object = cursor;
    if (object + size > limit) [[unlikely]] {
      return {};
    }
    cursor = object + size;
    // Tells the compiler that the caller's test for null is the test above.
    if (!object) __builtin_unreachable();
    return object;
  }
  Range rest() const { return {cursor, limit}; }

  Address cursor, limit;
};

/// A range that fills from its start. Threads take buffers from it; once those are retired, it is
/// objects and fillers without gaps.
class BumpSpace {
 public:
  BumpSpace(const HeapMemory& memory, Range range)
      : memory_(memory), range_(range), top_(range.begin) {}

  /// Takes `most`, or what is left if that is at least `least`.
  std::optional<Range> claim(Bytes least, Bytes most);
  /// Succeeds only if `unused` is at the top.
  bool take_back(Range unused);

  Range range() const { return range_; }
  Range used() const { return {range_.begin, top_}; }
  Bytes free() const { return range_.end - std::min<Address>(top_, range_.end); }
  SpaceUsage usage(std::string name) const {
    return {std::move(name), used().size(), range_.size()};
  }

  /// The rest only in a stop.
  void reset(Range range, Address top) {
    range_ = range;
    top_ = top;
  }
  /// Frees everything from `top` on.
  void truncate(Address top) {
    memory_.poison({top, top_});
    top_ = top;
  }
  void clear() { truncate(range_.begin); }

 private:
  const HeapMemory& memory_;
  Range range_;
  std::atomic<Address> top_;
};

/// One thread's piece of a BumpSpace: a mutator's allocation buffer, or a GC worker's copy buffer.
/// Apart from what is left in it when it is retired, it wastes at most 1 byte in `waste_ratio`.
class BumpBuffer {
 public:
  static constexpr std::uint64_t waste_ratio = 128;

  /// Buffers start small and double up to `largest`, so that hundreds of threads fit a small space.
  BumpBuffer(BumpSpace& space, Bytes largest) : space_(space), largest_(largest) {}

  Address allocate(Bytes size) { return bump_.allocate(size); }
  /// Each of these may plug a gap with a filler, and tells where.
  Address allocate_slow(Bytes size, Range* filler = nullptr);
  Range retire();

  /// The bytes allocated since the last call.
  Bytes take_allocated();

 private:
  bool return_rest();
  Range drop_rest();

  BumpPointer bump_;
  BumpSpace& space_;
  Bytes largest_;
  Bytes claimed_since_retired_;
  Bytes claimed_since_waste_;
  /// Claimed, less what was given back or reported.
  Bytes unreported_;
};

/// Large enough that workers rarely meet at the space's top; small enough that what is left in
/// their buffers is under 2% of the space.
inline Bytes copy_buffer_size(Bytes space, int workers) {
  return std::min(space / 64 / workers, 64_KiB);
}

/// The mutator's half of a collector that allocates from one BumpSpace.
class BumpLocal : public CollectorLocal {
 public:
  /// Trades trips to the slow path against time to safepoint in code that only allocates.
  static constexpr Bytes largest_buffer = 256_KiB;

  explicit BumpLocal(BumpSpace& space, Bytes largest = largest_buffer) : buffer_(space, largest) {}

  Address allocate(Bytes size) override { return buffer_.allocate(size); }
  Address allocate_data(Bytes size) override { return buffer_.allocate(size); }
  Address allocate_slow(Bytes size) override {
    const Address address = buffer_.allocate_slow(size);
    allocated += buffer_.take_allocated();
    return address;
  }
  void flush() override {
    buffer_.retire();
    allocated += buffer_.take_allocated();
  }

 private:
  BumpBuffer buffer_;
};

}  // namespace gclab

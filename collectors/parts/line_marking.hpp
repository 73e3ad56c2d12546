#pragma once

// The trace of a mark-region collector. It sets a mark in each object's header, and marks the lines
// under the object. Marks need no atomics: two workers that race only scan an object twice.
//
// With `Evacuates`, an object in a selected block is moved instead, for as long as there are free
// blocks to move it to. After that it is marked where it is, so running out of room is no failure.

#include <atomic>

#include "collectors/parts/bump_space.hpp"
#include "collectors/parts/forwarding.hpp"
#include "collectors/parts/immix_space.hpp"

namespace gclab {

struct MarkingTotals {
  std::atomic<std::uint64_t> marked{0};
  /// Of that, what had never been marked before, and what was moved.
  std::atomic<std::uint64_t> young{0};
  std::atomic<std::uint64_t> evacuated{0};
};

template <bool Evacuates>
class LineMarking {
 public:
  /// `mark` is one of the values of header_bits::mark but zero.
  LineMarking(ImmixSpace& space, std::uint64_t mark, MarkingTotals& totals)
      : space_(space), mark_(mark), totals_(totals) {}

  ObjectRef survivor(ObjectRef object) const {
    const Header header = object.header();
    if (is_forwarded(header)) return forwardee(header);
    return (header.word & mark_) != 0 ? object : ObjectRef{};
  }

  class Visitor {
   public:
    explicit Visitor(LineMarking& marking)
        : lines_(marking.space_.lines()), mark_(marking.mark_), marking_(marking) {}
    ~Visitor() {
      marking_.space_.note_objects({buffer_begin_, buffer_.cursor});
      marking_.totals_.marked += marked_.count;
      marking_.totals_.young += young_.count;
      marking_.totals_.evacuated += evacuated_.count;
    }

    static bool ignores(ObjectRef target) { return !target; }
    static void prefetch(ObjectRef target) { __builtin_prefetch(target.as<Object>(), 1); }
    static void publish() {}

    template <bool Shared>
    ObjectRef visit(Slot& slot, ObjectRef target) {
      Header header = read_header<Shared>(target);
      if ((header.word & mark_) != 0) return {};
      const bool is_moving = Evacuates && marking_.space_.is_selected(target.address());
      if (is_moving && (is_forwarded(header) || !claim_for_copying<Shared>(target, header))) {
        if (is_forwarded(header)) slot.store(forwardee(header));
        return {};
      }
      const Layout& layout = header.layout();
      const Bytes size = target.size(layout);
      marked_ += size;
      young_ += (header.word & header_bits::mark) == 0 ? size : Bytes{};

      if (const auto to = is_moving ? allocate(size) : Address{}) {
        target = copy_and_forward<Shared>(target, header, size, to, mark_);
        slot.store(target);
        evacuated_ += size;
      } else {
        write_header<Shared>(target, header.with_bits(mark_));
      }
      lines_.mark<Shared>(target.address(), size);
      return layout.has_references ? target : ObjectRef{};
    }

   private:
    Address allocate(Bytes size) {
      if (size > block_size / 4) return {};
      if (size > buffer_.rest().size() && !out_of_blocks_) refill();
      return buffer_.allocate(size);
    }

    [[gnu::noinline]] void refill() {
      const std::optional<Range> block = marking_.space_.claim_free(1, 1);
      out_of_blocks_ = !block;
      if (!block) return;
      marking_.space_.memory().unpoison(*block);
      marking_.space_.note_objects({buffer_begin_, buffer_.cursor});
      buffer_begin_ = block->begin;
      buffer_ = {block->begin, block->end};
    }

    LineTable lines_;
    std::uint64_t mark_;
    Bytes marked_, young_, evacuated_;
    BumpPointer buffer_;
    Address buffer_begin_;
    bool out_of_blocks_ = false;
    LineMarking& marking_;
  };

 private:
  ImmixSpace& space_;
  std::uint64_t mark_;
  MarkingTotals& totals_;
};

}  // namespace gclab

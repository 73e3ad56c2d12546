#pragma once

// Increments as a trace: following a reference adds to its target's count, and a target that had
// none is scanned in its turn. From the roots and the logged slots, that counts the young objects
// that live and never touches the others. From the roots alone, once every count has been declared
// void, it is the backup trace of a stop.

#include <utility>
#include <vector>

#include "collectors/parts/counting/statistics.hpp"
#include "collectors/parts/trace.hpp"
#include "collectors/rc_immix/line_counts.hpp"

namespace gclab {

/// Tells valid counts from void ones. Flipping it voids them all.
class CountParity {
 public:
  bool is_counted(CountWord header) const { return (header.word & mask) == bits_; }
  std::uint64_t bits() const { return bits_; }
  void flip() { bits_ ^= parity_bit; }

 private:
  /// `rc-immix` has no candidates, so that bit is free.
  static constexpr std::uint64_t parity_bit = CountWord::candidate;
  static constexpr std::uint64_t mask = CountWord::counted | parity_bit;

  std::uint64_t bits_ = CountWord::counted;
};

/// What the concurrent backup trace keeps. Flipping it unmarks every object.
struct TraceMarks {
  bool is_marked(CountWord header) const { return header.tag() == tag; }
  void flip() { tag = tag == CountWord::Tag::grey ? CountWord::Tag::white : CountWord::Tag::grey; }

  LineTable lines;
  /// Whether a trace is under way, which needs the lines.
  bool covers_lines = false;
  CountWord::Tag tag = CountWord::Tag::grey;
};

struct IncrementTotals {
  std::uint64_t increments = 0, objects = 0;
  Bytes bytes;
  /// Of that, in objects that had never been counted.
  Bytes young_bytes;
};

/// The policy of a Trace on one worker: an atomic costs more than all else that a visit does.
struct Increments {
  class Visitor {
   public:
    explicit Visitor(Increments& policy)
        : lines_(policy.lines),
          parity_(policy.parity),
          marks_(policy.marks),
          first_bits_(CountWord{parity_.bits() + 1}.with(marks_.tag).word),
          result_(policy.totals) {}

    static bool ignores(ObjectRef target) { return !target; }
    static void prefetch(ObjectRef target) { __builtin_prefetch(target.as<Object>(), 1); }
    void publish() { result_ = totals_; }

    template <bool Shared>
    ObjectRef visit(Slot& /*slot*/, ObjectRef target) {
      const CountWord header = CountWord::of(target);
      ++totals_.increments;
      if (parity_.is_counted(header)) {
        if (header.count() != stuck_small_count) CountWord{header.word + 1}.write_to(target);
        return {};
      }
      target.private_header() = Header{header.word}.with_bits(first_bits_);
      const Layout& layout = header.layout();
      const Bytes size = target.size(layout);
      lines_.add(target.address(), size);
      if (marks_.covers_lines) marks_.lines.mark<false>(target.address(), size);
      ++totals_.objects;
      totals_.bytes += size;
      totals_.young_bytes += header.has(CountWord::counted) ? Bytes{} : size;
      return layout.has_references ? target : ObjectRef{};
    }

   private:
    const LineCounts lines_;
    const CountParity parity_;
    const TraceMarks marks_;
    const std::uint64_t first_bits_;
    IncrementTotals totals_;
    IncrementTotals& result_;
  };

  ObjectRef survivor(ObjectRef object) const {
    return parity.is_counted(CountWord::of(object)) ? object : ObjectRef{};
  }

  LineCounts lines;
  CountParity parity;
  TraceMarks marks;
  IncrementTotals totals;
};

/// For an object that a weak slot holds. Only a trace can clear that slot, and a trace frees the
/// object whatever its count, so nothing need remember to take the count back.
inline void make_count_stick(ObjectRef object) {
  CountWord::of(object).with(stuck_small_count).write_to(object);
}

/// Takes up to `most` objects off a list, as slots for a trace to reach.
inline std::vector<Slot> prefetched_slots(WorkList& objects, std::size_t most) {
  std::vector<Slot> slots;
  for (const ObjectRef object : objects.pop_some(most)) {
    __builtin_prefetch(object.as<Object>(), 1);
    slots.emplace_back(object);
  }
  return slots;
}

/// Counts references from outside the heap, and then shows each target to `on_counted`.
class OutsideTracer final : public StoppedTracer {
 public:
  OutsideTracer(StoppedTracer& trace, ObjectVisitor on_counted)
      : trace_(trace), on_counted_(std::move(on_counted)) {}

  void reach(std::span<Slot> slots) override {
    trace_.reach(slots);
    for (const Slot& slot : slots) {
      if (slot.get()) on_counted_(slot.get());
    }
  }
  void close() override { trace_.close(); }
  void close_observed(const std::function<void(ObjectRef)>& on_reached) override {
    trace_.close_observed(on_reached);
  }
  ObjectRef survivor(ObjectRef object) const override { return trace_.survivor(object); }

 private:
  StoppedTracer& trace_;
  ObjectVisitor on_counted_;
};

}  // namespace gclab

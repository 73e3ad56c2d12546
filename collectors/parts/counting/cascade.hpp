#pragma once

// Freeing an object takes a count from each of its children, which may free them in turn. The
// objects that wait for this are linked through their headers, so a cascade of any shape needs
// neither recursion nor memory, and can be put down at any point.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "collectors/parts/counting/count_word.hpp"

namespace gclab {

/// A stack of objects that no thread can reach.
class DeadObjects {
 public:
  bool empty() const { return !top_; }

  void push(ObjectRef object) {
    const CountWord header = CountWord::of(object).without(link_mask);
    header.with(CountWord::Tag::dead).with(top_.bits()).write_to(object);
    top_ = object;
  }
  ObjectRef pop() {
    const ObjectRef object = top_;
    top_ = ObjectRef{static_cast<std::uint32_t>(CountWord::of(object).word & link_mask)};
    return object;
  }

 private:
  static constexpr std::uint64_t link_mask = std::numeric_limits<std::uint32_t>::max();

  ObjectRef top_;
};

/// `decrement` says whether that was the end of the child.
template <class C>
concept Counts = requires(C counts, ObjectRef object, Bytes size) {
  { counts.decrement(object) } -> std::same_as<bool>;
  counts.free(object, size);
};

class Cascade {
 public:
  /// Objects freed between two looks at whether a stop is wanted: some microseconds of work.
  static constexpr std::size_t piece = 2048;

  bool empty() const { return dead_.empty() && !array_; }
  void add(ObjectRef dead) { dead_.push(dead); }

  void take_over(Cascade& other) {
    if (other.array_) add(std::exchange(other.array_, {}));
    while (!other.dead_.empty()) add(other.dead_.pop());
  }

  void finish(Counts auto& counts) {
    while (!empty()) free_piece(counts);
  }

  /// Takes a count from each, and frees all that dies of it.
  void drop(std::span<const ObjectRef> objects, Counts auto& counts) {
    begin_drop(objects, counts);
    finish(counts);
  }
  /// The same, but the freeing is left to `free_piece`.
  void begin_drop(std::span<const ObjectRef> objects, Counts auto& counts) {
    constexpr std::size_t prefetch_distance = 8;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      if (i + prefetch_distance < objects.size()) {
        __builtin_prefetch(objects[i + prefetch_distance].as<Object>(), 1);
      }
      if (counts.decrement(objects[i])) add(objects[i]);
    }
  }

  [[gnu::noinline, gnu::flatten]] void free_piece(Counts auto& counts) {
    DeadObjects dead = dead_;
    const auto decrement = [&](ObjectRef child) {
      if (child && counts.decrement(child)) dead.push(child);
    };
    if (array_) [[unlikely]] {
      continue_array(counts, decrement);
    }
    Lookahead lookahead;
    for (std::size_t work = 0; work < piece && !array_; ++work) {
      if (dead.empty()) [[unlikely]] {
        if (lookahead.empty()) break;
        decrement(lookahead.take_oldest());
        continue;
      }
      const ObjectRef object = dead.pop();
      const Layout& layout = object.private_header().layout();
      if (layout.element_size != 0 && layout.has_references) [[unlikely]] {
        work += object.array_length();
        if (object.array_length() > piece) {
          array_ = object;
          elements_done_ = 0;
          break;
        }
      }
      object.for_each_slot_run(layout, [&](std::span<Slot> slots) {
        for (const Slot& slot : slots) {
          const ObjectRef child = slot.get();
          if (child)
            decrement(slots.size() == 1 && !are_near(object, child) ? lookahead.swap(child)
                                                                    : child);
        }
      });
      counts.free(object, object.size(layout));
    }
    while (!lookahead.empty()) decrement(lookahead.take_oldest());
    dead_ = dead;
  }

 private:
  static bool are_near(ObjectRef one, ObjectRef other) {
    constexpr std::uint32_t words = 16;
    return one.bits() - other.bits() + words <= 2 * words;
  }

  /// Down a list, each cache miss waits for the one before. So an only child is prefetched and
  /// waits here, while the cascade gets on with other lists.
  class Lookahead {
   public:
    bool empty() const { return added_ == taken_; }
    ObjectRef take_oldest() { return waiting_[taken_++ % waiting_.size()]; }
    /// Returns the oldest once it is full, and null until then.
    ObjectRef swap(ObjectRef child) {
      __builtin_prefetch(child.as<Object>(), 1);
      const ObjectRef oldest = added_ - taken_ == waiting_.size() ? take_oldest() : ObjectRef{};
      waiting_[added_++ % waiting_.size()] = child;
      return oldest;
    }

   private:
    std::array<ObjectRef, 16> waiting_;
    std::size_t added_ = 0, taken_ = 0;
  };

  /// Clears the elements as it goes, so that counts and references agree between pieces.
  void continue_array(Counts auto& counts, const auto& decrement) {
    array_.for_each_slot_run(array_.layout(), [&](std::span<Slot> elements) {
      const std::span next =
          elements.subspan(elements_done_, std::min(piece, elements.size() - elements_done_));
      for (Slot& slot : next) decrement(std::exchange(slot, Slot{}).get());
      elements_done_ += next.size();
    });
    if (elements_done_ < array_.array_length()) return;
    const ObjectRef array = std::exchange(array_, {});
    counts.free(array, array.size());
  }

  DeadObjects dead_;
  /// A long array of references that is partly done.
  ObjectRef array_;
  std::size_t elements_done_ = 0;
};

}  // namespace gclab

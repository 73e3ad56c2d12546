#pragma once

// A trace that moves every object that it reaches in one range. The Plan says where to:
//
//   struct Copier {                                   one for each worker
//     explicit Copier(Plan&);
//     Placement place(Header, Bytes);                 null if there is no room
//     void on_updated(Slot&, ObjectRef copy);
//   };
//
// An object for which there is no room stays where it is, forwarded to itself. The trace still
// completes, so every reference is right, but the range cannot be reused.

#include <atomic>

#include "collectors/parts/forwarding.hpp"
#include "collectors/parts/trace.hpp"

namespace gclab {

struct Placement {
  Address address;
  std::uint64_t header_bits = 0;
};

template <class Plan>
class Evacuation {
 public:
  /// `spared` lies inside `condemned`, and may be empty: it is where copies go.
  Evacuation(Plan& plan, Range condemned, Range spared = {})
      : plan_(plan), condemned_{condemned, spared} {}

  bool left_objects_behind() const { return left_behind_; }

  ObjectRef survivor(ObjectRef object) const {
    if (!condemned_.contains(object)) return object;
    return is_forwarded(object.header()) ? forwardee(object.header()) : ObjectRef{};
  }
  bool is_mature(ObjectRef survivor) const {
    return !condemned_.whole.contains(survivor.address());
  }

  struct Condemned {
    bool contains(ObjectRef object) const {
      return whole.contains(object.address()) && !spared.contains(object.address());
    }
    Range whole, spared;
  };

  class Visitor {
   public:
    explicit Visitor(Evacuation& evacuation)
        : condemned_(evacuation.condemned_), copier_(evacuation.plan_), evacuation_(evacuation) {}

    bool ignores(ObjectRef target) const { return !condemned_.contains(target); }
    static void prefetch(ObjectRef target) { __builtin_prefetch(target.as<Object>(), 1); }
    static void publish() {}

    template <bool Shared>
    [[gnu::always_inline]] ObjectRef visit(Slot& slot, ObjectRef target) {
      Header header = read_header<Shared>(target);
      if (is_forwarded(header) || !claim_for_copying<Shared>(target, header)) {
        update(slot, forwardee(header));
        return {};
      }
      const Layout& layout = header.layout();
      const Bytes size = target.size(layout);
      ObjectRef copy = target;
      if (const Placement place = copier_.place(header, size); place.address) [[likely]] {
        copy = copy_and_forward<Shared>(target, header, size, place.address, place.header_bits);
      } else {
        write_header<Shared>(target, forwarding_to(target, header));
        if (!evacuation_.left_behind_) evacuation_.left_behind_ = true;
      }
      update(slot, copy);
      return layout.has_references ? copy : ObjectRef{};
    }

    template <bool Shared>
    ObjectRef look_ahead(ObjectRef grey, ObjectRef target) {
      // Looking at every object would slow other shapes, and a long list is found soon enough.
      constexpr unsigned between_looks = 31;
      if (--until_look_ != 0) [[likely]] {
        return grey;
      }
      until_look_ = between_looks;
      return follow_list<Shared>(grey, target);
    }

   private:
    /// The prefetch queue deals lists out like cards, and a mutator would then miss the cache at
    /// each link. So a list that lay together is copied together. Returns what is left to scan.
    template <bool Shared>
    [[gnu::noinline]] ObjectRef follow_list(ObjectRef grey, ObjectRef target) {
      while (grey && is_link_with_neighbours(grey, target)) {
        ObjectRef next;
        for (Slot& field : fields_of(grey)) {
          const ObjectRef child = field.get();
          if (ignores(child)) continue;
          if (const ObjectRef copy = visit<Shared>(field, child)) {
            next = copy;
            target = child;
          }
        }
        grey = next;
      }
      return grey;
    }

    static std::span<Slot> fields_of(ObjectRef object) {
      const ReferenceRun run = object.layout().first_run;
      return {(object.address() + Bytes{run.offset}).as<Slot>(), run.count};
    }

    /// Whether all that `copy` leads to lies beside its `original`, and at most one of those leads
    /// on.
    bool is_link_with_neighbours(ObjectRef copy, ObjectRef original) const {
      constexpr std::uint32_t near_words = 32;
      const Layout& layout = copy.layout();
      if (layout.element_size != 0 || !layout.more_runs.empty()) return false;
      int leading_on = 0;
      for (const Slot& field : fields_of(copy)) {
        const ObjectRef child = field.get();
        if (ignores(child)) continue;
        if (child.bits() - original.bits() + near_words > 2 * near_words) return false;
        leading_on += child.layout().has_references ? 1 : 0;
      }
      return leading_on <= 1;
    }

    void update(Slot& slot, ObjectRef copy) {
      slot.set(copy);
      copier_.on_updated(slot, copy);
    }

    unsigned until_look_ = 1;
    Condemned condemned_;
    typename Plan::Copier copier_;
    Evacuation& evacuation_;
  };

 private:
  Plan& plan_;
  Condemned condemned_;
  std::atomic<bool> left_behind_{false};
};

}  // namespace gclab

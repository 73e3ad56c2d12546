#pragma once

#include <cstdint>

#include "runtime/root_stack.hpp"
#include "workloads/replay/lane.hpp"
#include "workloads/workload.hpp"

namespace gclab::replay {

/// Plays the events that need no inlined barrier, given the objects in their operands. Returns
/// what `event.object` holds afterwards. A safepoint.
ObjectRef play_rare_event(Thread& thread, Stage& stage, Lane& lane, const recording::Event& event,
                          ObjectRef object, ObjectRef other);

/// Plays one recorded thread. This is all of a replay that is compiled for each collector.
template <Mutator M>
class Player {
  using Event = recording::Event;
  using Op = recording::Op;

 public:
  Player(M& mutator, Stage& stage, Lane& lane)
      : mutator_(mutator), stage_(stage), shapes_(stage.shapes), lane_(lane), roots_(mutator) {}

  void play() {
    while (const Batch* batch = lane_.next(mutator_, stage_)) {
      while (roots_.size() < batch->roots) roots_.push(nullptr);
      for (const Event& event : batch->events) {
        play(event);
        roots_.set(event.object.dropped_root(), nullptr);
        roots_.set(event.other.dropped_root(), nullptr);
        mutator_.poll();
      }
    }
    lane_.checksum = checksum_;
  }

 private:
  [[gnu::always_inline]] void play(const Event& event) {
    const std::uint32_t object = event.object.root();
    const std::uint32_t other = event.other.root();
    if (event.op == Op::store) {
      mutator_.store(roots_[object], slot(object, event.index), roots_[other]);
    } else if (event.op == Op::allocate) {
      const java::Shape& shape = shapes_[event.index];
      const auto fresh = make(mutator_, shape.id, event.count);
      shape.label(fresh.object(), ++allocations_);
      roots_.set(object, fresh);
    } else if (event.op == Op::load) {
      const auto value = mutator_.load(roots_[object], slot(object, event.index));
      if (!value) refuse_event("loads null");
      checksum_ = mix(checksum_, shapes_.of(value.object()).fingerprint(value.object()));
      roots_.set(other, value);
    } else if (event.op == Op::copy) {
      copy(event);
    } else {
      roots_.set(object,
                 Ref<Object, M>{play_rare_event(mutator_, stage_, lane_, event,
                                                roots_[object].object(), roots_[other].object())});
    }
  }

  [[gnu::noinline]] void copy(const Event& event) {
    const std::uint32_t from = event.object.root();
    const std::uint32_t to = event.other.root();
    const bool backwards = event.index < event.other_index;
    for (std::uint32_t step = 0; step < event.count; ++step) {
      const std::uint32_t i = backwards ? event.count - 1 - step : step;
      mutator_.store(roots_[to], slot(to, event.other_index + i),
                     mutator_.load(roots_[from], slot(from, event.index + i)));
      mutator_.poll();
    }
  }

  [[gnu::always_inline]] Field<Object>& slot(std::uint32_t root, std::uint32_t index) const {
    const ObjectRef holder = roots_[root].object();
    Field<Object>* const found = holder ? shapes_.of(holder).slot(holder, index) : nullptr;
    if (found == nullptr) refuse_event("names a slot that does not exist");
    return *found;
  }

  M& mutator_;
  Stage& stage_;
  const java::Shapes& shapes_;
  Lane& lane_;
  RootStack<Object, M> roots_;
  std::uint32_t allocations_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace gclab::replay

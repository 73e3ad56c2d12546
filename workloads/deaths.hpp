#pragma once

// Only a workload knows the moment at which an object becomes garbage. In checked mode it can tell
// an observer, which measures how long the collector takes to notice. Such a workload has a Deaths
// on each thread, and a member `static constexpr bool tells_of_deaths = true`.

#include <optional>

#include "workloads/workload.hpp"

namespace gclab {

/// Any mutator may call it.
class DeathObserver : public HeapObserver {
 public:
  virtual void on_allocated(Bytes size) = 0;
  /// Which of the objects that are about to die together it wants to follow, if any.
  virtual std::optional<int> choose(int objects) = 0;
  /// `mark` is a member that is never negative in objects of this type. The observer may change it.
  virtual void on_death(ObjectRef object, int& mark) = 0;
};

/// Compiles to nothing in a timed run.
template <Mutator M>
class Deaths {
 public:
  explicit Deaths(M& mutator) : mutator_(mutator) {
    if constexpr (M::checked) {
      observer_ = dynamic_cast<DeathObserver*>(mutator.heap().config().observer);
    }
  }

  void allocated(Bytes size) const {
    if (M::checked && observer_ != nullptr) observer_->on_allocated(size);
  }

  /// The next store drops the last path to `length` links, whose values nobody will read again.
  template <class Link>
  void chain_dies(Ref<Link, M> link, int length) const {
    if (!M::checked || observer_ == nullptr) return;
    const std::optional<int> position = observer_->choose(length);
    if (!position) return;
    for (int i = 0; i < *position; ++i) link = mutator_.load(link, &Link::next);
    observer_->on_death(link.object(), link->value);
  }

 private:
  M& mutator_;
  DeathObserver* observer_ = nullptr;
};

}  // namespace gclab

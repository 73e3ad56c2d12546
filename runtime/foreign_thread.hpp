#pragma once

#include <optional>
#include <string>

#include "runtime/mutator.hpp"

namespace gclab {

/// A mutator for a thread that mostly does other things, such as one of a library's pool. Outside
/// `run` the thread is in a safe region, so no collection waits for it. Only that thread makes,
/// uses and destroys this, which may be `thread_local`.
template <Mutator M>
class ForeignThread {
 public:
  ForeignThread(Heap& heap, const std::string& name)
      : mutator_(heap, name), away_(std::in_place, mutator_) {}

  /// Returns `body(M&)`, which must be no Ref or Root. Calls may nest. A safepoint.
  auto run(const auto& body) {
    const Visit visit{*this};
    invariant(mutator_.state() == Thread::State::running, "no run starts inside a SafeRegion");
    mutator_.poll();
    return body(mutator_);
  }

 private:
  struct Visit {
    explicit Visit(ForeignThread& thread) : thread(thread), was_away(thread.away_) {
      thread.away_.reset();
    }
    ~Visit() {
      if (was_away) thread.away_.emplace(thread.mutator_);
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

    ForeignThread& thread;
    bool was_away;
  };

  M mutator_;
  std::optional<SafeRegion> away_;
};

}  // namespace gclab

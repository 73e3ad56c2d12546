#pragma once

// What passes between the thread that reads a recording and the threads that play it.

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/global_root.hpp"
#include "runtime/mutator.hpp"
#include "workloads/java/shapes.hpp"
#include "workloads/recording/format.hpp"

namespace gclab::replay {

/// Some events of one thread. Their operands have been checked, all but the slots.
///
/// An `await` here waits until lane `index` has passed `count` marks. A `thread` event is a mark.
struct Batch {
  std::vector<recording::Event> events;
  /// How many roots the thread must have for them.
  std::uint32_t roots = 1;
};

class Lane;

/// What the threads of one replay share.
struct Stage {
  const java::Shapes& shapes;
  std::span<GlobalRoot<Object>> globals;
  std::span<Lane> lanes;
  /// Handed to the lanes, and not yet played.
  std::atomic<std::size_t> waiting_events{0};
  /// The dealer waits on the heap for fewer than this, and so also learns of a player's failure.
  std::atomic<std::size_t> awaited_events{0};
  /// For the dealer to free. If players did, each would keep some in its cache of malloc's.
  std::vector<Batch> played;
  std::mutex played_mutex;
};

/// The queue of one recorded thread, and how far that has come. Each lane has its own sleepers,
/// since waking all of a heap's would be slow with hundreds of threads.
class alignas(64) Lane {
 public:
  // For the dealer.

  void add(Batch batch);
  /// Ends every wait on this lane, and its player after the current batch.
  void close();

  // For the player.

  /// Ends the last batch and waits for another; null once closed. A safepoint.
  const Batch* next(Thread& player, Stage& stage);
  void pass_mark();
  /// For the player of another lane. A safepoint. Throws Cancelled once closed.
  void await_marks(Thread& waiter, std::uint32_t marks);

  /// Set when the player ends.
  std::uint64_t checksum = 0;
  StoreCounts stores;

 private:
  std::mutex mutex_;
  std::condition_variable has_batch_, has_mark_;
  std::deque<Batch> queue_;
  bool is_closed_ = false;
  Batch current_;
  std::atomic<std::uint32_t> marks_{0};
  std::atomic<int> sleepers_{0};
};

/// Throws ProgramError, for an event that names what is not in the heap.
[[noreturn]] void refuse_event(const char* fault);

}  // namespace gclab::replay

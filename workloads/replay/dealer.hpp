#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "workloads/recording/reader.hpp"
#include "workloads/replay/lane.hpp"

namespace gclab::replay {

/// Decodes a recording in rounds, and deals each round's events to the lanes of their threads.
///
/// A thread only ever waits for events that come earlier in the file, and a round is dealt whole.
/// So the oldest event that is left can always be played, and no file can deadlock the players.
class Dealer {
 public:
  /// `pace` is in percent of the recorded pace, or 0 for none.
  Dealer(Thread& thread, recording::Reader& reader, Stage& stage, int pace);
  /// Closes the lanes.
  ~Dealer();
  Dealer(const Dealer&) = delete;
  Dealer& operator=(const Dealer&) = delete;

  /// Returns once all events are played. Calls `start(lane)` before a lane's first batch.
  void deal(const std::function<void(std::size_t)>& start);

 private:
  struct Hand {
    Batch batch;
    std::uint32_t marks = 0;
    /// Whether it has had events since its last mark.
    bool needs_mark = false;
    bool has_started = false;
  };

  /// Returns false after the last.
  bool decode_round();
  void add(const recording::Event& event);
  void await(std::uint32_t thread);
  void hand_over(const std::function<void(std::size_t)>& start);
  void await_fewer_events_than(std::size_t count);
  /// Until the next round is due.
  Duration time_left() const;

  Thread& thread_;
  recording::Reader& reader_;
  Stage& stage_;
  const int pace_;
  std::vector<Hand> hands_;
  Hand* current_;
  const Clock::time_point start_ = Clock::now();
  std::chrono::microseconds recorded_time_{};
};

}  // namespace gclab::replay

#pragma once

#include <chrono>
#include <functional>
#include <random>
#include <thread>

#include "safepoint/delicate_point.hpp"

namespace gclab {

/// While it exists, threads sometimes pause at the protocols' delicate points.
struct WidenedRaces {
  WidenedRaces() {
    on_delicate_point = [] {
      thread_local std::minstd_rand random{
          std::hash<std::thread::id>{}(std::this_thread::get_id())};
      // On a busy machine a yield would give the core away for a whole time slice.
      if (random() % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds{1});
    };
  }
  ~WidenedRaces() { on_delicate_point = nullptr; }
  WidenedRaces(const WidenedRaces&) = delete;
  WidenedRaces& operator=(const WidenedRaces&) = delete;
};

}  // namespace gclab

#pragma once

#include <array>

#include "workloads/workload.hpp"

namespace gclab {

/// Each phase allocates objects of one size, and keeps a few of them, scattered among the dead, for
/// some phases more. The gaps that one size leaves are too small for the next, so a collector that
/// never moves objects needs several times the live size.
class Fragmentation {
 public:
  static WorkloadInfo info() {
    return {"fragmentation",
            "Phases of different object sizes, each of which leaves scattered survivors",
            {Setting::integer("kept-kib", 8192, 64, 4'000'000, "What each phase keeps"),
             Setting::integer("one-in", 8, 1, 1000, "Objects made for each one that is kept"),
             Setting::integer("phases", 24, 0, 1'000'000, "Phases; the last four are live")},
            [](const Settings& parameters, int threads) {
              return 1_KiB * parameters.integer("kept-kib") *
                     std::min(parameters.integer("phases"), live_phases) * threads;
            }};
  }

  Fragmentation(const Settings& parameters, int /*threads*/)
      : kept_(1_KiB * parameters.integer("kept-kib")),
        one_in_(parameters.integer("one-in")),
        phases_(parameters.integer("phases")) {}

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    Random random = worker.random;
    const Root history{mutator, make_array<Field<Survivors>>(mutator, live_phases)};
    std::uint64_t sum = 0;
    for (int phase = 0; phase < phases_; ++phase) {
      sum = add_payloads(mutator, mutator.load(history, phase % live_phases), sum);
      mutator.store(history, phase % live_phases, nullptr);
      const int length = lengths[phase % lengths.size()];
      mutator.store(history, phase % live_phases, run_phase(mutator, length, random));
    }
    for (int phase = 0; phase < live_phases; ++phase) {
      sum = add_payloads(mutator, mutator.load(history, phase), sum);
    }
    worker.ends_with(mutator, history);
    return sum;
  }

 private:
  using Blob = Array<std::int32_t>;
  using Survivors = RefArray<Blob>;

  static constexpr int live_phases = 4;
  /// Objects of 24 bytes to 16 KiB, each size about four times the last.
  static constexpr std::array lengths{3, 21, 97, 381, 1501, 4093};

  template <Mutator M>
  Ref<Survivors, M> run_phase(M& mutator, int length, Random& random) const {
    const std::uint64_t count = kept_ / (array_size_of<std::int32_t>(length) + Bytes{sizeof(Slot)});
    const Root survivors{mutator, make_array<Field<Blob>>(mutator, count)};
    for (std::uint64_t kept = 0; kept < count;) {
      mutator.poll();
      const Ref<Blob, M> blob = make_array<std::int32_t>(mutator, length);
      (*blob)[length - 1] = random.below(max_count);
      if (random.below(one_in_) == 0) mutator.store(survivors, kept++, blob);
    }
    return survivors;
  }

  template <Mutator M>
  static std::uint64_t add_payloads(M& mutator, Ref<Survivors, M> survivors, std::uint64_t sum) {
    for (std::uint32_t i = 0; survivors && i < survivors->length; ++i) {
      sum = mix(sum, mutator.load(survivors, i)->elements().back());
      mutator.poll(survivors);
    }
    return sum;
  }

  Bytes kept_;
  int one_in_, phases_;
};

}  // namespace gclab

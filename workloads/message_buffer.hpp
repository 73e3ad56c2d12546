#pragma once

#include <algorithm>
#include <cstring>

#include "workloads/workload.hpp"

namespace gclab {

class MessageBuffer {
 public:
  static WorkloadInfo info() {
    return {"message-buffer",
            "A sliding window of messages: the oldest object always dies first",
            {Setting::integer("window", 200'000, 1, 100'000'000, "Messages kept"),
             Setting::integer("bytes", 1024, 1, 16'777'216, "Size of a message"),
             Setting::integer("ops", 3'000'000, 0, max_count, "Messages made")},
            [](const Settings& parameters, int threads) {
              const int window = parameters.integer("window");
              const Bytes messages = array_size_of<std::int8_t>(parameters.integer("bytes")) *
                                     std::min(window + 1, parameters.integer("ops"));
              return (array_size_of<Field<Message>>(window) + messages) * threads;
            }};
  }

  MessageBuffer(const Settings& parameters, int /*threads*/)
      : window_(parameters.integer("window")),
        bytes_(parameters.integer("bytes")),
        ops_(parameters.integer("ops")) {}

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    const Root ring{mutator, make_array<Field<Message>>(mutator, window_)};
    std::uint64_t sum = 0;
    for (int op = 0; op < ops_; ++op) {
      mutator.poll();
      const Ref<Message, M> message = make_array<std::int8_t>(mutator, bytes_);
      const Ref<Message, M> old = mutator.load(ring, op % window_);
      std::memset(message->elements().data(), op & 127, bytes_);
      if (old) sum = mix(sum, (*old)[bytes_ - 1]);
      mutator.store(ring, op % window_, message);
    }
    worker.ends_with(mutator, ring);
    return sum;
  }

 private:
  using Message = Array<std::int8_t>;

  int window_, bytes_, ops_;
};

}  // namespace gclab

#pragma once

#include <algorithm>
#include <vector>

#include "workloads/workload.hpp"

namespace gclab {

class Pipeline {
 public:
  static WorkloadInfo info() {
    return {"pipeline",
            "Threads in a ring pass batches through mailboxes: objects die on another thread",
            {Setting::integer("backlog", 512, 1, 10'000'000, "Batches sent before one is taken"),
             Setting::integer("batch", 500, 1, 10'000'000, "Items in a batch"),
             Setting::integer("ops", 50'000, 0, max_count, "Batches that each thread sends")},
            [](const Settings& parameters, int threads) {
              const int backlog = parameters.integer("backlog");
              constexpr Bytes mean_words{52};
              const Bytes batch = (size_of<Item> + mean_words) * parameters.integer("batch");
              return (array_size_of<Field<Item>>(std::uint64_t{2} * backlog) +
                      batch * std::min(backlog + 1, parameters.integer("ops"))) *
                     threads;
            }};
  }

  Pipeline(const Settings& parameters, int threads)
      : backlog_(parameters.integer("backlog")),
        batch_(parameters.integer("batch")),
        ops_(parameters.integer("ops")),
        threads_(threads) {}

  void set_up(CheckedMutator& mutator) {
    for (int thread = 0; thread < threads_; ++thread) {
      const auto slots = make_array<Field<Item>>(mutator, std::uint64_t{2} * backlog_);
      mailboxes_.emplace_back(mutator, make<Mailbox>(mutator, slots));
    }
  }

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    Random random = worker.random;
    const Root in{mutator, mailboxes_[worker.index].get(mutator)};
    const Root out{mutator, mailboxes_[(worker.index + 1) % threads_].get(mutator)};
    std::uint64_t sum = 0;
    for (int op = 0; op < ops_ + backlog_; ++op) {
      if (op < ops_) send(mutator, out, make_batch(mutator, op, random));
      if (op < backlog_) continue;
      for (Ref<Item, M> item = take(mutator, in); item; item = mutator.load(item, &Item::next)) {
        const auto words = mutator.load(item, &Item::words);
        sum = mix(sum, (*words)[0] + words->length);
        mutator.poll(item);
      }
    }
    return sum;
  }

 private:
  struct Item : Object {
    Field<Item> next;
    Field<Array<std::int64_t>> words;
    static constexpr std::tuple references{&Item::next, &Item::words};
  };
  struct Mailbox : Lockable {
    Field<RefArray<Item>> slots;
    std::uint64_t sent, taken;
    static constexpr std::tuple references{&Mailbox::slots};
  };

  template <Mutator M>
  Ref<Item, M> make_batch(M& mutator, int op, Random& random) const {
    Root<Item, M> first{mutator};
    for (int i = 0; i < batch_; ++i) {
      first = make<Item>(mutator, first);
      const auto words = make_array<std::int64_t>(mutator, 1 + random.below(8));
      mutator.store(first, &Item::words, words);
      (*words)[0] = op + i;
    }
    return first;
  }

  template <Mutator M>
  static void send(M& mutator, Handle<Mailbox, M> box, Ref<Item, M> first) {
    const Root batch{mutator, first};
    Lock lock{mutator, box};
    while (box->sent - box->taken == mutator.load(box, &Mailbox::slots)->length) lock.wait();
    const auto slots = mutator.load(box, &Mailbox::slots);
    mutator.store(slots, box->sent++ % slots->length, batch);
    lock.notify_all();
  }

  template <Mutator M>
  static Ref<Item, M> take(M& mutator, Handle<Mailbox, M> box) {
    Lock lock{mutator, box};
    while (box->sent == box->taken) lock.wait();
    const auto slots = mutator.load(box, &Mailbox::slots);
    const std::size_t slot = box->taken++ % slots->length;
    const Ref<Item, M> batch = mutator.load(slots, slot);
    mutator.store(slots, slot, nullptr);
    lock.notify_all();
    return batch;
  }

  int backlog_, batch_, ops_, threads_;
  std::vector<GlobalRoot<Mailbox>> mailboxes_;
};

}  // namespace gclab

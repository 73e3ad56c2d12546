#pragma once

// Each thread keeps a table of chains, some closed into rings, and replaces them one by one. All
// threads share a chain of hubs that lives to the end, and nodes of any age point into it.
//
//   table ─> node ─> node ─> node ─┐      A shared chain gets its back half from the thread before,
//             ^       │side        │      through a mailbox, so its ring spans two threads.
//             └───────┼────────────┘
//   hubs  ─> hub  ─> hub  ─> hub ...
//
// The checksum does not depend on scheduling, because mailboxes keep their order, and threads that
// race to rewire a hub choose between two targets with the same payload.

#include <optional>

#include "workloads/deaths.hpp"
#include "workloads/workload.hpp"

namespace gclab {

/// The parameters, as counts for one thread. Its twin on std::shared_ptr follows the same plan.
struct GraphPlan {
  static constexpr int hubs = 256;
  static constexpr Duration mailbox_patience = std::chrono::microseconds{50};

  explicit GraphPlan(const Settings& parameters);

  /// Evenly spread and the same on all threads, so that each takes as many halves as it is sent.
  bool is_shared(std::int64_t op) const { return op * shared % 100 < shared; }
  int half() const { return length / 2; }
  /// The table fills in order. After that, a chain in slot 0 dies young.
  int slot_for(std::int64_t op, Random& random) const {
    if (op < slots) return static_cast<int>(op);
    return random.below(100) < young ? 0 : random.below(slots);
  }
  /// Where a thread's mailbox holds the half with this number.
  std::size_t mail_slot(int thread, std::int64_t number) const {
    return (std::int64_t{2} * backlog * thread) + (number % (std::int64_t{2} * backlog));
  }

  int length, cyclic, young, mutations, anchored, shared, payload;
  /// With its payload.
  Bytes node_size;
  std::int64_t ops;
  /// Halves that wait in a mailbox, so that threads need not run in step.
  int backlog;
  int slots;
};

class Graph {
 public:
  struct Node : Object {
    Field<Node> next, side;
    Field<Array<std::int8_t>> payload;
    int value;
    std::int64_t key;
    static constexpr std::tuple references{&Node::next, &Node::side, &Node::payload};
  };

  static constexpr bool tells_of_deaths = true;

  static WorkloadInfo info();

  Graph(const Settings& parameters, int threads) : plan_(parameters), threads_(threads) {}

  void set_up(CheckedMutator& mutator);

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    return Walker<M>{*this, mutator, worker}.run(worker);
  }

 private:
  template <Mutator M>
  class Walker;

  GraphPlan plan_;
  int threads_;
  std::optional<GlobalRoot<RefArray<Node>>> hubs_, mail_;
};

/// One thread's part.
template <Mutator M>
class Graph::Walker {
 public:
  Walker(const Graph& graph, M& mutator, const Worker& worker)
      : plan_(graph.plan_),
        mutator_(mutator),
        deaths_(mutator),
        random_(worker.random),
        self_(worker.index),
        neighbour_((worker.index + 1) % graph.threads_),
        hubs_(mutator, graph.hubs_->get(mutator)),
        mail_(mutator, graph.mail_->get(mutator)),
        table_(mutator, make_array<Field<Node>>(mutator, plan_.slots)) {}

  std::uint64_t run(Worker& worker) {
    while (sent_ < plan_.backlog) send_half();
    for (std::int64_t op = 0; op < plan_.ops; ++op) {
      const Ref<Node, M> chain = make_chain(plan_.is_shared(op));
      replace(plan_.slot_for(op, random_), chain);
      if (op >= plan_.slots) mutate();
    }
    worker.ends_with(mutator_, table_);
    return sum_;
  }

 private:
  using NodeRef = Ref<Node, M>;

  NodeRef make_chain(bool is_shared) {
    if (is_shared) send_half();
    NodeRef first = is_shared ? take_half() : extend(nullptr, 1);
    const int made = is_shared ? plan_.half() : 1;
    NodeRef end = first;
    for (int i = 1; i < made; ++i) {
      end = mutator_.load(end, &Node::next);
      mutator_.poll(first, end);
    }
    const Root last{mutator_, end};
    first = extend(first, plan_.length - made);
    if (random_.below(100) < plan_.cyclic) mutator_.store(last, &Node::next, first);
    return first;
  }

  [[gnu::noinline]] NodeRef extend(NodeRef first, int count) {
    M& mutator = mutator_;
    const std::int64_t key = random_.below(max_count);
    for (int i = 0; i < count; ++i) {
      first = make<Node>(mutator, first);
      first->value = i;
      first->key = key;
      if (plan_.payload > 0) first = add_payload(first);
      deaths_.allocated(plan_.node_size);
    }
    return first;
  }

  [[gnu::noinline]] NodeRef add_payload(NodeRef bare) {
    const Root node{mutator_, bare};
    const auto payload = make_array<std::int8_t>(mutator_, plan_.payload);
    payload->elements().back() = static_cast<std::int8_t>(node->key & 127);
    mutator_.store(node, &Node::payload, payload);
    return node;
  }

  [[gnu::noinline]] void send_half() {
    const Root half{mutator_, extend(nullptr, plan_.half())};
    const std::size_t slot = plan_.mail_slot(neighbour_, sent_++);
    while (mutator_.load(mail_, slot)) mutator_.sleep(GraphPlan::mailbox_patience);
    mutator_.store(mail_, slot, half);
  }

  [[gnu::noinline]] NodeRef take_half() {
    const std::size_t slot = plan_.mail_slot(self_, taken_++);
    while (!mutator_.load(mail_, slot)) mutator_.sleep(GraphPlan::mailbox_patience);
    const NodeRef half = mutator_.load(mail_, slot);
    mutator_.store(mail_, slot, nullptr);
    return half;
  }

  /// Every node of the old chain is read once more.
  void replace(int slot, NodeRef chain) {
    M& mutator = mutator_;
    if (NodeRef node = mutator.load(table_, slot)) {
      std::uint64_t sum = sum_;
      for (int i = 0; i < plan_.length; ++i) {
        sum = mix(sum, node->key + node->value);
        if (const NodeRef side = mutator.load(node, &Node::side)) sum += side->value;
        if (const auto bytes = mutator.load(node, &Node::payload)) sum += bytes->elements().back();
        node = mutator.load(node, &Node::next);
        mutator.poll(node, chain);
      }
      sum_ = mix(sum, bool{node});
      if constexpr (M::checked) deaths_.chain_dies(mutator.load(table_, slot), plan_.length);
    }
    mutator.store(table_, slot, chain);
  }

  /// Rewires the first nodes of old chains. No such store makes a cycle, or frees a node.
  void mutate() {
    M& mutator = mutator_;
    owed_ += std::int64_t{plan_.length} * plan_.mutations;
    while (owed_ >= 100) {
      NodeRef node = mutator.load(table_, random_.below(plan_.slots));
      for (int i = 0; i < plan_.length && owed_ >= 100; ++i, owed_ -= 100) {
        const NodeRef next = mutator.load(node, &Node::next);
        mutator.store(node, &Node::side, random_.below(100) < plan_.anchored ? visit_hub() : next);
        node = next;
        mutator.poll(node);
      }
    }
  }

  [[gnu::noinline]] NodeRef visit_hub() {
    const int index = random_.below(GraphPlan::hubs - 2);
    const NodeRef hub = mutator_.load(hubs_, index);
    if (random_.below(100) < plan_.shared) {
      mutator_.store(hub, &Node::side, mutator_.load(hubs_, (index + 2) ^ random_.below(2)));
      sum_ = mix(sum_, mutator_.load(hub, &Node::side)->value);
    }
    return hub;
  }

  const GraphPlan plan_;
  M& mutator_;
  const Deaths<M> deaths_;
  Random random_;
  const int self_, neighbour_;
  const Root<RefArray<Node>, M> hubs_, mail_, table_;
  std::int64_t sent_ = 0, taken_ = 0;
  /// Hundredths of a store.
  std::int64_t owed_ = 0;
  std::uint64_t sum_ = 0;
};

}  // namespace gclab

#include "workloads/graph.hpp"

#include <algorithm>

namespace gclab {
namespace {

Bytes graph_live_size(const Settings& parameters, int threads) {
  using Node = Graph::Node;
  const GraphPlan plan{parameters};
  const std::int64_t chains = std::min<std::int64_t>(plan.ops, plan.slots + 1);
  const std::int64_t nodes = (chains * plan.length) + (std::int64_t{plan.backlog} * plan.half());
  const Bytes tables = array_size_of<Field<Node>>(plan.slots + (std::uint64_t{2} * plan.backlog));
  return (tables + plan.node_size * nodes) * threads + size_of<Node> * GraphPlan::hubs +
         array_size_of<Field<Node>>(GraphPlan::hubs);
}

}  // namespace

GraphPlan::GraphPlan(const Settings& parameters)
    : length(parameters.integer("length")),
      cyclic(parameters.integer("cyclic")),
      young(parameters.integer("young")),
      mutations(parameters.integer("mutations")),
      anchored(parameters.integer("anchored")),
      shared(parameters.integer("shared")),
      payload(static_cast<int>(parameters.size("payload").count)),
      node_size(size_of<Graph::Node> + (payload > 0 ? array_size_of<std::int8_t>(payload) : 0_B)),
      ops(static_cast<std::int64_t>(parameters.size("allocate") / (node_size * length))) {
  // What is in the mailbox, and the chain being made, come out of the table's share.
  const auto chains =
      static_cast<int>(parameters.size("live") / (node_size * length + Bytes{sizeof(Slot)}));
  backlog = shared > 0 ? std::max(chains / 32, 1) : 0;
  slots = std::max(chains - 1 - (backlog / 2), 1);
}

WorkloadInfo Graph::info() {
  return {"graph",
          "Threads rewire a shared graph of chains and rings, at a set live size",
          {Setting::size("live", 32_MiB, 1_KiB, 32_GiB, "Live bytes of each thread"),
           Setting::size("allocate", 1_GiB, 0_B, 1024_GiB, "Bytes that each thread allocates"),
           Setting::integer("length", 16, 2, 10'000'000, "Nodes in a chain"),
           Setting::integer("cyclic", 50, 0, 100, "Percent of the chains that are rings"),
           Setting::size("payload", 0_B, 0_B, 16_MiB, "An array of this size on each node"),
           Setting::integer("young", 80, 0, 100, "Percent of the chains that die young"),
           Setting::integer("mutations", 10, 0, 10'000, "Stores to old nodes per 100 new nodes"),
           Setting::integer("anchored", 10, 0, 100, "Percent of those that point at shared data"),
           Setting::integer("shared", 10, 0, 100,
                            "Percent of the chains that two threads make, and of the visits to "
                            "shared data that write to it")},
          graph_live_size};
}

void Graph::set_up(CheckedMutator& mutator) {
  const Root hubs{mutator, make_array<Field<Node>>(mutator, GraphPlan::hubs)};
  Ref<Node, CheckedMutator> hub;
  for (int index = GraphPlan::hubs - 1; index >= 0; --index) {
    hub = make<Node>(mutator, hub);
    hub->value = index / 2;
    mutator.store(hubs, index, hub);
  }
  hubs_.emplace(mutator, hubs);
  mail_.emplace(mutator,
                make_array<Field<Node>>(mutator, std::uint64_t{2} * plan_.backlog * threads_));
}

}  // namespace gclab

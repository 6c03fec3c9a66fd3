#pragma once

#include <memory>
#include <span>
#include <vector>

#include "frontend/hip/objects/event.h"
#include "frontend/hip/objects/operation.h"

namespace gcnsim::frontend::hip {

// An operation in a graph, which owns it.
class Node : public Object<Node, hipGraphNode_t, hipErrorInvalidValue> {
 public:
  Node(Graph& owner, Operation held) : graph(owner), operation(std::move(held)) {}

  // Throws if the node holds another kind of operation.
  template <typename Kind>
  Kind& as() {
    return given(std::get_if<Kind>(&operation));
  }
  // Replaces the operation with one of the same kind.
  void set(Operation replacement);

  Graph& graph;
  Operation operation;
  std::vector<Node*> dependencies;
  hipGraphNode_t original = nullptr;  // that it was cloned from
  bool is_enabled = true;
  std::vector<void*> argument_addresses;  // a kernel's, as last handed to the program
};

class Graph : public Object<Graph, hipGraph_t, hipErrorInvalidValue> {
 public:
  Graph() = default;

  // In the order in which they were added.
  const std::vector<std::shared_ptr<Node>>& nodes() const { return nodes_; }
  // Each node after those that it depends on. Throws if there is a cycle.
  std::vector<std::shared_ptr<Node>> in_order() const;
  // Throws unless the node is one of this graph's.
  Node& own(hipGraphNode_t handle) const;
  // This graph's copy of a node of the graph that it was cloned from. Throws if it has none.
  Node& copy_of(hipGraphNode_t original) const;

  Node& add(Operation operation, std::span<const hipGraphNode_t> dependencies);
  void remove(const Node& node);
  // The copy has its own copies of child graphs.
  std::shared_ptr<Graph> clone() const;

 private:
  std::vector<std::shared_ptr<Node>> nodes_;
};

// A graph as it was when it was instantiated.
class GraphExec : public Object<GraphExec, hipGraphExec_t, hipErrorInvalidValue> {
 public:
  explicit GraphExec(const Graph& graph);

  const std::shared_ptr<Graph>& graph() const { return graph_; }
  // Its launches never overlap, whichever streams they are in: each waits for this, and then records it.
  const std::shared_ptr<Event>& latest_launch() const { return latest_launch_; }
  // Takes the operations of a graph with the same shape. If the shape differs, it says how, and at which node if any.
  hipGraphExecUpdateResult update(const Graph& newer, hipGraphNode_t& culprit);

 private:
  std::shared_ptr<Graph> graph_;
  std::shared_ptr<Event> latest_launch_ = std::make_shared<Event>(hipEventDisableTiming);
};

}  // namespace gcnsim::frontend::hip

// Graphs as wholes, and their edges.

#include <vector>

#include "frontend/hip/api/entry.h"
#include "frontend/hip/objects/graph.h"

namespace gcnsim::frontend::hip {

namespace {

using Nodes = std::vector<hipGraphNode_t>;

// Without a place for the list, only its length is given. Spare room is filled with nulls.
void give_nodes(const Nodes& nodes, hipGraphNode_t* place, std::size_t* count) {
  const std::size_t room = std::exchange(given(count), nodes.size());
  if (place == nullptr) return;
  *count = std::min(room, nodes.size());
  std::fill(std::copy_n(nodes.begin(), *count, place), place + room, nullptr);
}

Nodes nodes_where(const Graph& graph, const std::function<bool(const Node&)>& is_wanted) {
  Nodes found;
  for (const std::shared_ptr<Node>& node : graph.nodes())
    if (is_wanted(*node)) found.push_back(node->handle());
  return found;
}

hipError_t change_edges(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to, std::size_t count,
                        bool adds) {
  return api([&] {
    const Graph& changed = Graph::from(graph);
    for (std::size_t edge = 0; edge < count; ++edge) {
      Node& earlier = changed.own(list_of(from, count)[edge]);
      Node& later = changed.own(list_of(to, count)[edge]);
      const bool exists = std::ranges::count(later.dependencies, &earlier) != 0;
      require(exists != adds && &earlier != &later, hipErrorInvalidValue);
      if (adds)
        later.dependencies.push_back(&earlier);
      else
        std::erase(later.dependencies, &earlier);
    }
  });
}

}  // namespace

extern "C" {

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return api([&] {
    require(graph != nullptr && flags == 0, hipErrorInvalidValue);
    *graph = Graph::create();
  });
}
hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t graph) {
  return api([&] {
    require(clone != nullptr, hipErrorInvalidValue);
    *clone = Graph::from(graph).clone()->give_to_program();
  });
}
hipError_t hipGraphDestroy(hipGraph_t graph) {
  return api([&] { Graph::from(graph).destroy(); });
}
hipError_t hipGraphDestroyNode(hipGraphNode_t node) {
  return api([&] { Node::from(node).graph.remove(Node::from(node)); });
}
hipError_t hipGraphNodeFindInClone(hipGraphNode_t* found, hipGraphNode_t original, hipGraph_t clone) {
  return api([&] { given(found) = Graph::from(clone).copy_of(original).handle(); });
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                   std::size_t count) {
  return change_edges(graph, from, to, count, true);
}
hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                      std::size_t count) {
  return change_edges(graph, from, to, count, false);
}
hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, std::size_t* count) {
  return api([&] {
    require((from == nullptr) == (to == nullptr), hipErrorInvalidValue);
    Nodes earlier;
    Nodes later;
    for (const std::shared_ptr<Node>& node : Graph::from(graph).nodes()) {
      for (Node* dependency : node->dependencies) earlier.push_back(dependency->handle());
      later.resize(earlier.size(), node->handle());
    }
    std::size_t room = given(count);
    give_nodes(earlier, from, &room);
    give_nodes(later, to, count);
  });
}
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, std::size_t* count) {
  return api([&] { give_nodes(nodes_where(Graph::from(graph), [](const Node&) { return true; }), nodes, count); });
}
hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* nodes, std::size_t* count) {
  const auto is_root = [](const Node& node) { return node.dependencies.empty(); };
  return api([&] { give_nodes(nodes_where(Graph::from(graph), is_root), nodes, count); });
}
hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, std::size_t* count) {
  return api([&] {
    Nodes earlier;
    for (Node* dependency : Node::from(node).dependencies) earlier.push_back(dependency->handle());
    give_nodes(earlier, nodes, count);
  });
}
hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes, std::size_t* count) {
  return api([&] {
    const Node& earlier = Node::from(node);
    const auto follows = [&](const Node& other) { return std::ranges::count(other.dependencies, &earlier) != 0; };
    give_nodes(nodes_where(earlier.graph, follows), nodes, count);
  });
}

// Instances

hipError_t hipGraphInstantiate(hipGraphExec_t* instance, hipGraph_t graph, hipGraphNode_t* culprit, char* log,
                               std::size_t room) {
  give_if_wanted(culprit, nullptr);
  if (room != 0) give_if_wanted(log, '\0');
  return hipGraphInstantiateWithFlags(instance, graph, 0);
}
// No flag matters: a graph keeps its memory for every launch, and needs no upload.
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* instance, hipGraph_t graph, unsigned long long /*flags*/) {
  return api([&] {
    require(instance != nullptr, hipErrorInvalidValue);
    *instance = GraphExec::create(Graph::from(graph));
  });
}
hipError_t hipGraphExecDestroy(hipGraphExec_t instance) {
  return api([&] { GraphExec::from(instance).destroy(); });
}
hipError_t hipGraphUpload(hipGraphExec_t instance, hipStream_t stream) {
  return api([&] {
    GraphExec::from(instance);
    Stream::named(stream);
  });
}
hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  return api([&] {
    const GraphExec& launched = GraphExec::from(instance);
    Stream& queue = Stream::named(stream);
    if (queue.capture() != nullptr) return queue.enqueue(ChildGraph{launched.graph()});
    queue.enqueue(EventWait{launched.latest_launch()});
    queue.enqueue(ChildGraph{launched.graph()});
    queue.enqueue(EventRecord{launched.latest_launch()});
  });
}
hipError_t hipGraphExecUpdate(hipGraphExec_t instance, hipGraph_t graph, hipGraphNode_t* culprit,
                              hipGraphExecUpdateResult* result) {
  return api([&] {
    given(result) = GraphExec::from(instance).update(Graph::from(graph), given(culprit));
    require(*result == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure);
  });
}
}

}  // namespace gcnsim::frontend::hip

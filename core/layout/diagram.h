#pragma once

#include "core/layout/modules.h"

// A graph as plain geometry. It holds ids and no text, and never depends on inferred types.

namespace fixpoint {

struct Point {
    double x = 0;
    double y = 0;
};

struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    double right() const { return x + width; }
    double bottom() const { return y + height; }
    Point centre() const { return {x + width / 2, y + height / 2}; }
    bool intersects(const Rect& other) const
    {
        return x <= other.right() && other.x <= right() && y <= other.bottom() &&
               other.y <= bottom();
    }
    Rect grown(double by) const { return {x - by, y - by, width + 2 * by, height + 2 * by}; }
    Rect united(const Rect& other) const;

    bool operator==(const Rect&) const = default;
};

namespace metrics {
inline constexpr double titleHeight = 26;
inline constexpr double rowHeight = 16;
/// Below each box, for the types of its outputs.
inline constexpr double labelHeight = 22;
inline constexpr double labelWidth = 200;
} // namespace metrics

using BoxId = Id<struct BoxTag>;
using PortId = Id<struct PortTag>;

struct Box {
    enum class Kind : std::uint8_t {
        Node,
        Module,
        Input, ///< also a captured, an undefined or an unused stored value
        Output,
        Stub, ///< stands for a value that comes from far away, above the box that reads it
    };

    Kind kind = Kind::Node;
    NodeId node;
    ModuleId module;
    ValueId value;
    /// How many inputs or outputs of a collapsed module it stands for.
    std::uint32_t count = 1;
    std::uint32_t firstPort = 0;
    std::uint32_t portCount = 0;
    double labelWidth = metrics::labelWidth;
    /// Of the edges that enter it.
    std::uint32_t firstEdge = 0;
    std::uint32_t edgeCount = 0;
    Rect rect;
    /// With its labels and the edges that enter it.
    Rect reach;
};

/// Where a value leaves a box. Its type is written just below.
struct Port {
    BoxId box;
    ValueId value;
    double x = 0;
    /// How wide its label may be.
    double room = 0;
    /// How many stubs carry it on.
    std::uint32_t stubs = 0;
};

struct Edge {
    static constexpr std::uint32_t noInput = UINT32_MAX;

    PortId from;
    BoxId to;
    /// Of the node that reads it; none for a module, an output and a captured value.
    std::uint32_t input = noInput;
    std::uint32_t firstPoint = 0;
    std::uint32_t pointCount = 0;
    /// Whether its points are among `Diagram::laterPoints`.
    bool isLater = false;
};

/// The outline of an open module.
struct Frame {
    ModuleId module;
    Rect rect;
};

/// What a diagram leaves out.
struct View {
    GraphId graph = Model::mainGraph;
    /// Nothing picks the default.
    std::optional<Shared<Expansion>> expansion;
    /// By node; may be empty. What hidden nodes compute is written into the boxes that read it.
    std::vector<bool> hidden;
};

/// Room that a patch has made for a new box, by moving all below it.
struct Gap {
    double top = 0;
    double height = 0;
};

struct Diagram {
    GraphId graph;
    std::shared_ptr<const ModuleTree> modules;
    Shared<Expansion> expansion;
    bool hidesNodes = false;
    std::vector<Box> boxes;
    std::vector<Port> ports;
    /// Sorted by the box that they enter.
    std::vector<Edge> edges;
    /// Consecutive points of an edge are joined by a curve that leaves and arrives vertically.
    Shared<std::vector<Point>> points;
    /// Of the edges that were routed since. A patch adds to these, and shares the others.
    std::vector<Point> laterPoints;
    std::vector<Frame> frames;
    /// Those of the patch that made this diagram, in the order of their opening.
    std::vector<Gap> gaps;
    Rect bounds;
    std::vector<BoxId> boxOfNode;
    std::vector<PortId> portOfValue;

    const Box& operator[](BoxId id) const { return boxes[id.index]; }
    const Port& operator[](PortId id) const { return ports[id.index]; }
    /// Its own, or that of the collapsed module around it; none for a hidden or folded node.
    BoxId boxOf(NodeId node) const
    {
        return node.index < boxOfNode.size() ? boxOfNode[node.index] : BoxId{};
    }
    PortId portOf(ValueId value) const
    {
        return value.index < portOfValue.size() ? portOfValue[value.index] : PortId{};
    }
    std::span<const Port> portsOf(const Box& box) const
    {
        return std::span(ports).subspan(box.firstPort, box.portCount);
    }
    /// `box` must be one of `boxes`.
    std::span<const NodeId> nodesIn(const Box& box) const;
    std::span<const Edge> edgesInto(BoxId box) const
    {
        return std::span(edges).subspan((*this)[box].firstEdge, (*this)[box].edgeCount);
    }
    std::span<const Point> pointsOf(const Edge& edge) const
    {
        return std::span(edge.isLater ? laterPoints : *points)
            .subspan(edge.firstPoint, edge.pointCount);
    }
    Rect labelOf(const Port& port) const;

    /// What reaches between two heights. Each is listed once, in ascending order.
    struct Slice {
        std::vector<std::uint32_t> boxes;
        std::vector<std::uint32_t> edges;
        std::vector<std::uint32_t> frames;
    };
    Slice between(double top, double bottom) const;

    /// Sets the reaches, frames and bounds, once the geometry is complete. The first `kept` boxes
    /// have their reach already.
    void finish(std::size_t kept = 0);

private:
    /// The reach of each batch of consecutive boxes, which mostly lie close together.
    std::vector<Rect> batches_;
};

} // namespace fixpoint

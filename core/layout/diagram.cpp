#include "core/layout/diagram.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t batchSize = 64;
constexpr double framePadding = 7;

std::vector<Frame> framesOf(const Diagram& diagram)
{
    const ModuleTree& tree = *diagram.modules;
    std::vector<std::optional<Rect>> rects(tree.modules().size());
    const auto extend = [&](ModuleId module, const Rect& rect) {
        std::optional<Rect>& own = rects[module.index];
        own = own ? own->united(rect) : rect;
    };
    for (const Box& box : diagram.boxes) {
        if (box.kind == Box::Kind::Node || box.kind == Box::Kind::Module)
            extend(box.node ? tree.moduleOf(box.node) : tree[box.module].parent, box.rect);
    }
    std::vector<Frame> frames;
    for (std::size_t index = rects.size(); index-- > 1;) {
        const ModuleId id{index};
        if (!rects[index])
            continue;
        // Nested frames grow sideways only, since rows leave no room between them.
        const bool isNamed =
            tree[id].sort == Module::Sort::Named || tree[id].sort == Module::Sort::Stage;
        const double padding = isNamed ? 2 * framePadding : 0;
        const Rect rect{rects[index]->x - padding, rects[index]->y,
                        rects[index]->width + 2 * padding, rects[index]->height};
        extend(tree[id].parent, rect);
        if (isNamed)
            frames.push_back({id, rect.grown(framePadding)});
    }
    std::ranges::reverse(frames);
    return frames;
}

Rect reachOf(const Diagram& diagram, BoxId id)
{
    Rect reach = diagram[id].rect;
    for (const Port& port : diagram.portsOf(diagram[id]))
        reach = reach.united(diagram.labelOf(port));
    for (const Edge& edge : diagram.edgesInto(id)) {
        for (const Point& point : diagram.pointsOf(edge))
            reach = reach.united({point.x, point.y});
    }
    return reach;
}

Rect reachOf(std::span<const Box> boxes)
{
    Point least = boxes[0].rect.centre();
    Point greatest = least;
    for (const Box& box : boxes) {
        least = {std::min(least.x, box.reach.x), std::min(least.y, box.reach.y)};
        greatest = {std::max(greatest.x, box.reach.right()),
                    std::max(greatest.y, box.reach.bottom())};
    }
    return {least.x, least.y, greatest.x - least.x, greatest.y - least.y};
}

} // namespace

Rect Rect::united(const Rect& other) const
{
    const double left = std::min(x, other.x);
    const double top = std::min(y, other.y);
    return {left, top, std::max(right(), other.right()) - left,
            std::max(bottom(), other.bottom()) - top};
}

std::span<const NodeId> Diagram::nodesIn(const Box& box) const
{
    if (!box.module)
        return {&box.node, box.node ? 1U : 0U};
    return modules->nodes().subspan((*modules)[box.module].first,
                                    (*modules)[box.module].nodeCount());
}

Rect Diagram::labelOf(const Port& port) const
{
    return {port.x - port.room / 2, (*this)[port.box].rect.bottom() + 5, port.room,
            metrics::labelHeight - 5};
}

void Diagram::finish(std::size_t kept)
{
    for (std::size_t box = kept; box < boxes.size(); ++box)
        boxes[box].reach = reachOf(*this, BoxId{box});
    frames = framesOf(*this);
    batches_.clear();
    for (const std::span<const Box> batch : std::span(boxes) | std::views::chunk(batchSize))
        batches_.push_back(reachOf(batch));
    bounds = std::ranges::fold_left_first(batches_, &Rect::united).value_or(Rect{});
    for (const Frame& frame : frames)
        bounds = bounds.united(frame.rect);
}

Diagram::Slice Diagram::between(double top, double bottom) const
{
    // Uniting rectangles rounds, so there is some slack.
    const auto isBetween = [&](const Rect& rect) {
        return rect.y <= bottom + 1 && rect.bottom() >= top - 1;
    };
    Slice slice;
    for (std::uint32_t box = 0; box < boxes.size(); ++box) {
        if (!isBetween(batches_[box / batchSize])) {
            box += batchSize - 1;
        } else if (isBetween(boxes[box].reach)) {
            slice.boxes.push_back(box);
            for (std::uint32_t edge = 0; edge < boxes[box].edgeCount; ++edge)
                slice.edges.push_back(boxes[box].firstEdge + edge);
        }
    }
    for (std::uint32_t frame = 0; frame < frames.size(); ++frame) {
        if (isBetween(frames[frame].rect))
            slice.frames.push_back(frame);
    }
    return slice;
}

} // namespace fixpoint

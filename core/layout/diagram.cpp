#include "core/layout/diagram.h"

#include "core/support/sorted.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

constexpr double bandHeight = 4096;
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
        const bool isNamed = tree[id].sort == Module::Sort::Named;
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

Rect boundsOf(const Diagram& diagram)
{
    if (diagram.boxes.empty())
        return {};
    Point least = diagram.boxes[0].rect.centre();
    Point greatest = least;
    const auto include = [&](const Rect& rect) {
        least = {std::min(least.x, rect.x), std::min(least.y, rect.y)};
        greatest = {std::max(greatest.x, rect.right()), std::max(greatest.y, rect.bottom())};
    };
    for (const Box& box : diagram.boxes)
        include(box.reach);
    for (const Frame& frame : diagram.frames)
        include(frame.rect);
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

std::size_t Diagram::bandAt(double y) const
{
    return static_cast<std::uint32_t>(std::clamp(y - bounds.y, 0.0, bounds.height) / bandHeight);
}

void Diagram::finish(std::size_t kept)
{
    for (std::size_t box = kept; box < boxes.size(); ++box)
        boxes[box].reach = reachOf(*this, BoxId{box});
    frames = framesOf(*this);
    bounds = boundsOf(*this);
    bands_.assign(bandAt(bounds.bottom()) + 1, {});
    for (Band& band : bands_)
        band.boxes.reserve(2 * boxes.size() / bands_.size());
    const auto enter = [&](std::vector<std::uint32_t> Band::* list, std::size_t item,
                           const Rect& rect) {
        for (std::size_t band = bandAt(rect.y), last = bandAt(rect.bottom()); band <= last; ++band)
            (bands_[band].*list).push_back(static_cast<std::uint32_t>(item));
    };
    for (std::size_t index = 0; index < boxes.size(); ++index)
        enter(&Band::boxes, index, boxes[index].reach);
    for (std::size_t index = 0; index < frames.size(); ++index)
        enter(&Band::frames, index, frames[index].rect);
}

Diagram::Slice Diagram::between(double top, double bottom) const
{
    const auto gather = [&](std::vector<std::uint32_t> Band::* list) {
        std::vector<std::uint32_t> items;
        for (std::size_t band = bandAt(top); band <= bandAt(bottom) && band < bands_.size(); ++band)
            items.append_range(bands_[band].*list);
        sortUnique(items);
        return items;
    };
    Slice slice{.boxes = gather(&Band::boxes), .frames = gather(&Band::frames)};
    for (const std::uint32_t box : slice.boxes) {
        for (std::uint32_t edge = 0; edge < boxes[box].edgeCount; ++edge)
            slice.edges.push_back(boxes[box].firstEdge + edge);
    }
    return slice;
}

} // namespace fixpoint

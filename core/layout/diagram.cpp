#include "core/layout/diagram.h"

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
    for (const Box& box : diagram.boxes) {
        include(box.rect);
        for (const Port& port : diagram.portsOf(box))
            include(diagram.labelOf(port));
    }
    for (const Point& point : diagram.points)
        include({point.x, point.y});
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

void Diagram::finish()
{
    frames = framesOf(*this);
    bounds = boundsOf(*this);
    bands_.assign(static_cast<std::size_t>(bounds.height / bandHeight) + 1, {});
    const auto enter = [&](std::vector<std::uint32_t> Slice::* list, std::size_t item, double top,
                           double bottom) {
        const auto last =
            std::min(static_cast<std::size_t>((bottom - bounds.y) / bandHeight), bands_.size() - 1);
        for (auto band = static_cast<std::size_t>((top - bounds.y) / bandHeight); band <= last;
             ++band)
            (bands_[band].*list).push_back(static_cast<std::uint32_t>(item));
    };
    for (std::size_t index = 0; index < boxes.size(); ++index)
        enter(&Slice::boxes, index, boxes[index].rect.y,
              boxes[index].rect.bottom() + metrics::labelHeight);
    for (std::size_t index = 0; index < edges.size(); ++index) {
        const auto [top, bottom] = std::ranges::minmax(pointsOf(edges[index]), {}, &Point::y);
        enter(&Slice::edges, index, top.y, bottom.y);
    }
    for (std::size_t index = 0; index < frames.size(); ++index)
        enter(&Slice::frames, index, frames[index].rect.y, frames[index].rect.bottom());
}

Diagram::Slice Diagram::between(double top, double bottom) const
{
    const auto bandAt = [&](double y) {
        return static_cast<std::size_t>(
            std::clamp((y - bounds.y) / bandHeight, 0.0, static_cast<double>(bands_.size())));
    };
    Slice slice;
    for (const auto list : {&Slice::boxes, &Slice::edges, &Slice::frames}) {
        std::vector<std::uint32_t>& items = slice.*list;
        for (std::size_t band = bandAt(top); band <= bandAt(bottom) && band < bands_.size(); ++band)
            items.append_range(bands_[band].*list);
        std::ranges::sort(items);
        items.erase(std::ranges::unique(items).begin(), items.end());
    }
    return slice;
}

} // namespace fixpoint

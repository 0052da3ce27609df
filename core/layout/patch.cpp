#include "core/ir/model_changes.h"
#include "core/layout/box_text.h"
#include "core/layout/layout.h"
#include "core/layout/resketch.h"
#include "core/layout/sketch.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostNewBoxes = 24;
/// More than any box is high, with its label.
constexpr double tallestCell = 304;
/// Kept free around a new box.
constexpr double clearance = 6;
/// From a box to the one below it.
constexpr double rowGap = 44;
constexpr double sideStep = 40;
constexpr double overhang = 14;

/// Whether the edit changed only attributes, types or tensors, and no box needs another size.
bool keepsGeometry(const Diagram& diagram, const ModelIndex& before, const ModelIndex& after)
{
    return after.sharesLinksWith(before) && editedValues(before.model(), after.model()).empty() &&
           std::ranges::all_of(editedNodes(before.model(), after.model()), [&](NodeId node) {
               return before.model().nodes[node].opType == after.model().nodes[node].opType &&
                      rowCount(diagram, before, node) == rowCount(diagram, after, node);
           });
}

/// The old boxes of the first and the last of these nodes that had one.
std::pair<BoxId, BoxId> oldBoxesOf(const Diagram& old, std::span<const NodeId> nodes)
{
    const auto wasDrawn = [&](NodeId node) { return static_cast<bool>(old.boxOf(node)); };
    const auto first = std::ranges::find_if(nodes, wasDrawn);
    if (first == nodes.end())
        return {};
    return {old.boxOf(*first), old.boxOf(std::ranges::find_last_if(nodes, wasDrawn).front())};
}

/// An edit can regroup modules, so what is open follows from how their nodes were drawn.
Expansion expansionLike(const Diagram& old, const ModuleTree& tree)
{
    Expansion open;
    for (const Module& module : tree.modules()) {
        const auto [first, last] =
            oldBoxesOf(old, tree.nodes().subspan(module.first, module.nodeCount()));
        if (!first || first != last || old[first].node)
            open.insert(module.path);
    }
    return open;
}

Resketch sketchOfAll(const Diagram& old, const ModelIndex& index, const View& view,
                     std::shared_ptr<const ModuleTree> modules)
{
    Resketch sketch{sketchOf(index, view, std::move(modules))};
    for (std::size_t box = 0; box < old.boxes.size(); ++box)
        sketch.dropped.emplace_back(box);
    return sketch;
}

/// Gives the sketched boxes their sizes and places, and the edges into them their routes.
class Patcher {
public:
    Patcher(const Diagram& old, Resketch& sketch)
        : old_(old),
          diagram_(sketch.diagram),
          sketch_(sketch),
          wasBox_(sketch.keptBoxes),
          isPlaced_(sketch.keptBoxes, true)
    {
    }

    bool run(const ModelIndex& before, const ModelIndex& after)
    {
        findOldBoxes();
        if (std::cmp_greater(std::ranges::count(wasBox_, BoxId{}),
                             sketch_.keptBoxes + mostNewBoxes))
            return false;
        sizeBoxes(after, editedNodes(before.model(), after.model()));
        keepStubs();
        isPlaced_.resize(diagram_.boxes.size());
        for (const std::size_t box : sketchedBoxes()) {
            if (wasBox_[box])
                keepPlace(BoxId{box});
        }
        for (const std::size_t box : sketchedBoxes()) {
            if (!wasBox_[box])
                findPlace(BoxId{box});
        }
        diagram_.points = old_.points;
        moveRoutesBelowGaps();
        for (Edge& edge : sketchedEdges())
            route(edge);
        diagram_.finish(sketch_.keptBoxes);
        return true;
    }

private:
    std::ranges::iota_view<std::size_t, std::size_t> sketchedBoxes() const
    {
        return std::views::iota(sketch_.keptBoxes, diagram_.boxes.size());
    }

    std::span<Edge> sketchedEdges() { return std::span(diagram_.edges).subspan(sketch_.keptEdges); }

    void findOldBoxes()
    {
        std::vector<bool> isTaken(old_.boxes.size());
        std::map<std::pair<Box::Kind, ValueId>, BoxId> terminals;
        for (const BoxId id : sketch_.dropped) {
            if (const Box& box = old_[id]; box.value && box.kind != Box::Kind::Stub)
                terminals.emplace(std::pair(box.kind, box.value), id);
        }
        wasBox_.reserve(old_.boxes.size() + mostNewBoxes);
        for (const Box& box : std::span(diagram_.boxes).subspan(sketch_.keptBoxes)) {
            const BoxId was = box.node    ? old_.boxOf(box.node)
                              : box.value ? terminals[{box.kind, box.value}]
                                          : oldBoxesOf(old_, diagram_.nodesIn(box)).first;
            const bool isKept = was && old_[was].kind == box.kind && !isTaken[was.index];
            wasBox_.push_back(isKept ? was : BoxId{});
            if (isKept)
                isTaken[was.index] = true;
        }
    }

    /// Reading every node again would take longer than all the rest.
    void sizeBoxes(const ModelIndex& index, std::span<const NodeId> edited)
    {
        for (const std::size_t id : sketchedBoxes()) {
            Box& box = diagram_.boxes[id];
            const BoxId was = wasBox_[id];
            if (box.node && was && box.edgeCount == old_[was].edgeCount &&
                box.portCount == old_[was].portCount && !index.ports().traits(box.node).hasBodies &&
                !std::ranges::binary_search(edited, box.node))
                box.rect = old_[was].rect;
            else
                sizeBox(diagram_, index, box);
        }
    }

    const Edge* oldEdge(const Edge& edge) const
    {
        if (!wasBox_[edge.to.index])
            return nullptr;
        for (const Edge& old : old_.edgesInto(wasBox_[edge.to.index])) {
            if (old.input == edge.input && old_[old.from].value == diagram_[edge.from].value)
                return &old;
        }
        return nullptr;
    }

    void keepStubs()
    {
        for (Edge& edge : sketchedEdges()) {
            const Edge* old = oldEdge(edge);
            if (old && old_[old_[old->from].box].kind == Box::Kind::Stub) {
                addStub(diagram_, edge);
                wasBox_.push_back(old_[old->from].box);
            }
        }
    }

    void keepPlace(BoxId id)
    {
        Box& box = diagram_.boxes[id.index];
        const Box& was = old_[wasBox_[id.index]];
        placeBox(diagram_, box, was.rect.centre().x, was.rect.y);
        if (box.portCount == 1 && was.portCount == 1)
            diagram_.ports[box.firstPort].room = old_.ports[was.firstPort].room;
        isPlaced_[id.index] = true;
    }

    /// Where a height of the old diagram is now.
    double moved(double y) const
    {
        for (const Gap& gap : diagram_.gaps)
            y += y >= gap.top ? gap.height : 0;
        return y;
    }

    Rect moved(Rect rect) const
    {
        rect.y = moved(rect.y);
        return rect;
    }

    void openGap(Gap gap)
    {
        diagram_.gaps.push_back(gap);
        for (std::size_t id = 0; id < diagram_.boxes.size(); ++id) {
            Box& box = diagram_.boxes[id];
            if (!isPlaced_[id])
                continue;
            box.rect.y += box.rect.y >= gap.top ? gap.height : 0;
            if (box.reach.y >= gap.top)
                box.reach.y += gap.height;
            else if (box.reach.bottom() >= gap.top)
                box.reach.height += gap.height;
        }
    }

    void moveRoutesBelowGaps()
    {
        if (diagram_.gaps.empty())
            return;
        for (std::vector<Point>* points : {&diagram_.points.edit(), &diagram_.laterPoints}) {
            for (Point& point : *points)
                point.y = moved(point.y);
        }
    }

    /// False where a box stands across that height, as one may after several patches.
    bool canOpenGapAt(double y) const
    {
        return std::ranges::none_of(cellsStartingBetween(y - tallestCell, y),
                                    [&](const Rect& cell) { return cell.bottom() >= y; });
    }

    Rect cellAt(const Box& box, double x, double top) const
    {
        return {x - cellWidth(box) / 2, top, cellWidth(box),
                box.rect.height + metrics::labelHeight};
    }

    /// Of the boxes that have a place.
    std::vector<Rect> cellsStartingBetween(double top, double bottom) const
    {
        std::vector<Rect> cells;
        const auto add = [&](const Box& box) {
            if (box.rect.y > top && box.rect.y < bottom)
                cells.push_back(cellAt(box, box.rect.centre().x, box.rect.y));
        };
        const double greatestMove = moved(old_.bounds.bottom()) - old_.bounds.bottom();
        for (const std::uint32_t id : old_.between(top - greatestMove, bottom).boxes) {
            Box box = old_.boxes[id];
            box.rect = moved(box.rect);
            if (!std::ranges::binary_search(sketch_.dropped, BoxId{id}))
                add(box);
        }
        for (const std::size_t box : sketchedBoxes()) {
            if (isPlaced_[box])
                add(diagram_.boxes[box]);
        }
        return cells;
    }

    /// Whether a box fits there, and ends above its reader.
    bool isFree(const Box& box, Point place, double readerTop) const
    {
        const Rect own = cellAt(box, place.x, place.y).grown(clearance);
        return own.bottom() < readerTop &&
               std::ranges::none_of(
                   cellsStartingBetween(place.y - tallestCell, own.bottom()),
                   [&](const Rect& cell) { return cell.intersects(own); });
    }

    /// Below what it reads, or above what reads it. Between the two it gets a row of its own, and
    /// elsewhere it steps sideways until it is free.
    void findPlace(BoxId id)
    {
        Box& box = diagram_.boxes[id.index];
        std::optional<Point> wish;
        for (const Edge& edge : diagram_.edgesInto(id)) {
            const Port& port = diagram_[edge.from];
            const double below = diagram_[port.box].rect.bottom() + rowGap;
            if (isPlaced_[port.box.index] && (!wish || below > wish->y))
                wish = {port.x, below};
        }
        std::optional<Rect> reader;
        for (const Edge& edge : sketchedEdges()) {
            if (diagram_[edge.from].box == id && isPlaced_[edge.to.index] &&
                (!reader || diagram_[edge.to].rect.y < reader->y))
                reader = diagram_[edge.to].rect;
        }
        const bool isBetween =
            wish && reader && reader->y > wish->y - rowGap + metrics::labelHeight;
        if (isBetween && !isFree(box, *wish, reader->y) && canOpenGapAt(reader->y - 1)) {
            openGap({reader->y - 1, box.rect.height + rowGap});
            wish = {reader->centre().x, reader->y};
        } else if (!wish && reader) {
            wish = {reader->centre().x, reader->y - box.rect.height - rowGap};
        }
        const Point start = wish.value_or(Point{old_.bounds.centre().x, old_.bounds.y});
        double x = start.x;
        const std::vector<Rect> cells =
            cellsStartingBetween(start.y - tallestCell, start.y + tallestCell);
        const auto isInTheWay = [&](const Rect& cell) {
            return cell.intersects(cellAt(box, x, start.y).grown(clearance));
        };
        for (int attempt = 1; std::ranges::any_of(cells, isInTheWay); ++attempt)
            x += (attempt % 2 == 0 ? -sideStep : sideStep) * attempt;
        placeBox(diagram_, box, x, start.y);
        isPlaced_[id.index] = true;
    }

    /// Leads a new edge down the nearer side of the boxes that stand in its way.
    void goAround(std::vector<Point>& points, Point end) const
    {
        const Point start = points.back();
        const Rect direct = Rect{start.x, start.y + 1}.united({end.x, end.y - 1});
        std::optional<Rect> blocked;
        const std::vector<Rect> cells = cellsStartingBetween(start.y, end.y);
        for (bool grows = true; std::exchange(grows, false);) {
            for (const Rect& cell : cells) {
                if (cell.bottom() >= end.y ||
                    !cell.intersects(blocked
                                         ? Rect{blocked->x, direct.y, blocked->width, direct.height}
                                         : direct))
                    continue;
                const Rect wider = blocked.value_or(cell).united(cell);
                grows = grows || !blocked || wider.width > blocked->width + 1;
                blocked = wider;
            }
        }
        if (!blocked)
            return;
        const double middle = (start.x + end.x) / 2;
        const double x =
            middle - blocked->x < blocked->right() - middle ? blocked->x - 4 : blocked->right() + 4;
        points.push_back({x, blocked->y});
        points.push_back({x, blocked->bottom()});
    }

    void route(Edge& edge)
    {
        const Port& port = diagram_[edge.from];
        const Box& reader = diagram_[edge.to];
        const Edge* old = oldEdge(edge);
        const bool isSame = old && old_[old->from].x == port.x &&
                            moved(old_[old_[old->from].box].rect) == diagram_[port.box].rect &&
                            old_[old->to].rect.width == reader.rect.width;
        if (isSame && !old->isLater) {
            edge.firstPoint = old->firstPoint;
            edge.pointCount = old->pointCount;
            return;
        }
        std::vector<Point>& points = diagram_.laterPoints;
        edge.isLater = true;
        edge.firstPoint = static_cast<std::uint32_t>(points.size());
        if (isSame) {
            for (const Point point : old_.pointsOf(*old))
                points.push_back({point.x, moved(point.y)});
        } else {
            appendRoute(edge, points);
        }
        edge.pointCount = static_cast<std::uint32_t>(points.size()) - edge.firstPoint;
    }

    void appendRoute(const Edge& edge, std::vector<Point>& points) const
    {
        appendDeparture(diagram_, diagram_[edge.from], points);
        const std::span<const Edge> entering = diagram_.edgesInto(edge.to);
        const Point end = arrivalAt(
            diagram_[edge.to], static_cast<std::size_t>(&edge - entering.data()), entering.size());
        goAround(points, end);
        // It enters from above, even where it comes from further down.
        if (points.back().y > end.y - overhang) {
            const double between = (points.back().x + end.x) / 2;
            points.push_back({between, points.back().y + overhang});
            points.push_back({between, end.y - overhang});
        }
        points.push_back(end);
    }

    const Diagram& old_;
    Diagram& diagram_;
    const Resketch& sketch_;
    /// By box; a kept one has none.
    std::vector<BoxId> wasBox_;
    std::vector<bool> isPlaced_;
};

} // namespace

std::shared_ptr<const Diagram> patch(const std::shared_ptr<const Diagram>& old,
                                     const ModelIndex& before, const ModelIndex& after,
                                     const View& view)
{
    if (old->graph != view.graph || old->boxes.empty())
        return nullptr;
    const bool showsAll = view.hidden.empty() && !old->hidesNodes;
    if (showsAll && keepsGeometry(*old, before, after))
        return old;
    std::optional<ModuleTree> kept = old->modules->carriedOverTo(after, view.graph);
    const bool isRegrouped = !kept;
    const auto tree =
        std::make_shared<const ModuleTree>(kept ? std::move(*kept) : ModuleTree(after, view.graph));
    std::optional<Resketch> sketch =
        showsAll && !isRegrouped ? resketch(*old, before, after, tree) : std::nullopt;
    if (!sketch) {
        const auto expansion = isRegrouped ? Shared(expansionLike(*old, *tree)) : old->expansion;
        sketch = sketchOfAll(*old, after, {view.graph, expansion, view.hidden}, tree);
    }
    return Patcher(*old, *sketch).run(before, after)
               ? std::make_shared<const Diagram>(std::move(sketch->diagram))
               : nullptr;
}

} // namespace fixpoint

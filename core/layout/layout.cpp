#include "core/layout/layout.h"

#include "core/layout/graphviz.h"
#include "core/layout/sketch.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

// Plain dot takes minutes on a transformer, since masks feed every layer. So the rows are chosen
// here, far edges become stubs, and Graphviz only arranges a few rows at a time.

namespace fixpoint {
namespace {

constexpr int longestEdge = 100;
constexpr int longestSharedEdge = 20;
constexpr int widelyShared = 4;
constexpr std::size_t smallestChunk = 150;
constexpr std::size_t largestChunk = 500;
constexpr int laneWidth = 4;
constexpr double widestLabel = 560;

// How much it matters that a link is straight.
constexpr int laneEndWeight = 1;
constexpr int otherInputWeight = 3;
constexpr int firstInputWeight = 4;
constexpr int laneWeight = 8;

/// A box, or one row of the lane in which a value runs down to its readers.
struct Item {
    BoxId box;
    int row = 0;
    double width = laneWidth;
    double x = 0;
};

struct Row {
    /// Its items are `order[first]` up to the next row's first.
    std::uint32_t first = 0;
    /// Into this row, from the one above.
    std::vector<Chunk::Link> links;
    double top = 0;
    double bottom = 0;
};

class Layouter {
public:
    explicit Layouter(Diagram& diagram) : diagram_(diagram), rowOf_(diagram.boxes.size()) {}

    bool run(const std::stop_token& stop)
    {
        rank();
        cutFarEdges();
        addItems();
        for (std::size_t first = 0; first + 1 < rows_.size();) {
            if (stop.stop_requested())
                return false;
            const std::size_t end = chunkEnd(first);
            arrangeRows(first, end);
            first = end;
        }
        placeRows();
        for (std::size_t box = 0; box < diagram_.boxes.size(); ++box)
            route(BoxId{box});
        diagram_.finish();
        return true;
    }

private:
    std::uint32_t sourceOf(const Edge& edge) const { return diagram_[edge.from].box.index; }
    int spanOf(const Edge& edge) const { return rowOf_[edge.to.index] - rowOf_[sourceOf(edge)]; }

    /// By the longest path; then each box sinks towards its readers.
    void rank()
    {
        for (const Edge& edge : diagram_.edges) {
            if (sourceOf(edge) < edge.to.index)
                rowOf_[edge.to.index] = std::max(rowOf_[edge.to.index], rowOf_[sourceOf(edge)] + 1);
        }
        std::vector<int> lowest(rowOf_.size(), INT32_MAX);
        for (std::size_t box = rowOf_.size(); box-- > 0;) {
            if (lowest[box] != INT32_MAX)
                rowOf_[box] = lowest[box];
            for (const Edge& edge : diagram_.edgesInto(BoxId{box})) {
                if (diagram_.boxes[box].kind != Box::Kind::Output)
                    lowest[sourceOf(edge)] = std::min(lowest[sourceOf(edge)], rowOf_[box] - 1);
            }
        }
        for (const Edge& edge : diagram_.edges) {
            if (diagram_[edge.to].kind == Box::Kind::Output)
                rowOf_[edge.to.index] = rowOf_[sourceOf(edge)] + 1;
        }
    }

    /// An edge that closes a cycle is cut too.
    void cutFarEdges()
    {
        std::vector<int> fanOut(diagram_.ports.size());
        for (const Edge& edge : diagram_.edges)
            ++fanOut[edge.from.index];
        for (Edge& edge : diagram_.edges) {
            const int span = spanOf(edge);
            if (span < 1 || span > (fanOut[edge.from.index] >= widelyShared ? longestSharedEdge
                                                                            : longestEdge)) {
                addStub(diagram_, edge);
                rowOf_.push_back(rowOf_[edge.to.index] - 1);
            }
        }
        const int top = rowOf_.empty() ? 0 : std::ranges::min(rowOf_);
        for (int& row : rowOf_)
            row -= top;
    }

    /// The item that carries a port's value in a row.
    std::uint32_t carrier(PortId port, int row) const
    {
        const std::uint32_t box = diagram_[port].box.index;
        return row == rowOf_[box]
                   ? box
                   : firstLane_[port.index] + static_cast<std::uint32_t>(row - rowOf_[box] - 1);
    }

    void addItems()
    {
        for (std::size_t box = 0; box < rowOf_.size(); ++box)
            items_.push_back({BoxId{box}, rowOf_[box], cellWidth(diagram_.boxes[box])});
        rows_.resize(rowOf_.empty() ? 1 : static_cast<std::size_t>(std::ranges::max(rowOf_)) + 2);
        std::vector<int> longest(diagram_.ports.size());
        for (const Edge& edge : diagram_.edges)
            longest[edge.from.index] = std::max(longest[edge.from.index], spanOf(edge));
        for (std::size_t port = 0; port < longest.size(); ++port) {
            firstLane_.push_back(static_cast<std::uint32_t>(items_.size()));
            const int start = rowOf_[diagram_.ports[port].box.index];
            for (int row = start + 1; row < start + longest[port]; ++row) {
                items_.push_back({.row = row});
                link(carrier(PortId{port}, row - 1), carrier(PortId{port}, row),
                     row == start + 1 ? laneEndWeight : laneWeight);
            }
        }
        for (const Edge& edge : diagram_.edges)
            link(carrier(edge.from, rowOf_[edge.to.index] - 1), edge.to.index,
                 spanOf(edge) > 1  ? laneEndWeight
                 : edge.input == 0 ? firstInputWeight
                                   : otherInputWeight);
        order_.resize(items_.size());
        std::ranges::iota(order_, 0);
        std::ranges::stable_sort(order_, {}, [&](std::uint32_t item) { return items_[item].row; });
        positionOf_.resize(items_.size());
        for (std::uint32_t position = 0; position < order_.size(); ++position) {
            positionOf_[order_[position]] = position;
            ++rows_[static_cast<std::size_t>(items_[order_[position]].row) + 1].first;
        }
        for (std::size_t row = 1; row < rows_.size(); ++row)
            rows_[row].first += rows_[row - 1].first;
    }

    void link(std::uint32_t from, std::uint32_t to, int weight)
    {
        rows_[static_cast<std::size_t>(items_[to].row)].links.push_back({from, to, weight});
    }

    /// The row boundary that the fewest links cross.
    std::size_t chunkEnd(std::size_t first) const
    {
        std::size_t best = 0;
        for (std::size_t end = first + 1; end < rows_.size(); ++end) {
            const std::size_t size = rows_[end].first - rows_[first].first;
            if (size > largestChunk && best != 0)
                break;
            if ((size >= smallestChunk || end + 1 == rows_.size()) &&
                (best == 0 || rows_[end].links.size() < rows_[best].links.size()))
                best = end;
        }
        return best;
    }

    /// The row above takes part, to hold the chunk together and to line it up.
    void arrangeRows(std::size_t first, std::size_t end)
    {
        const std::size_t above = first == 0 ? 0 : first - 1;
        const std::uint32_t offset = rows_[above].first;
        Chunk chunk;
        for (std::uint32_t position = offset; position < rows_[end].first; ++position) {
            const Item& item = items_[order_[position]];
            chunk.items.push_back(
                {item.row - static_cast<int>(above), static_cast<int>(std::ceil(item.width))});
        }
        for (std::size_t row = above + 1; row < end; ++row) {
            for (const auto& [from, to, weight] : rows_[row].links)
                chunk.links.push_back(
                    {positionOf_[from] - offset, positionOf_[to] - offset, weight});
        }
        // Layers repeat, and so do their chunks.
        const auto [known, isNew] = arranged_.try_emplace(std::move(chunk));
        if (isNew)
            known->second = arrange(known->first);
        const std::vector<double>& centres = known->second;

        // A mirrored chunk is as good, and one of the two crosses fewer links.
        std::array<std::pair<double, double>, 2> fits{};
        for (const int mirror : {0, 1}) {
            auto& [misfit, shift] = fits[static_cast<std::size_t>(mirror)];
            const auto gapAt = [&](const Chunk::Link& each) {
                return items_[each.from].x -
                       (1 - 2 * mirror) * centres[positionOf_[each.from] - offset];
            };
            for (const Chunk::Link& each : rows_[first].links)
                shift += gapAt(each) / static_cast<double>(rows_[first].links.size());
            for (const Chunk::Link& each : rows_[first].links)
                misfit += std::abs(gapAt(each) - shift);
        }
        const bool isMirrored = fits[1].first < fits[0].first - 1;
        for (std::uint32_t position = rows_[first].first; position < rows_[end].first; ++position)
            items_[order_[position]].x = std::round(
                fits[isMirrored].second + (isMirrored ? -1 : 1) * centres[position - offset]);
    }

    void placeRows()
    {
        double y = 0;
        for (std::size_t index = 0; index + 1 < rows_.size(); ++index) {
            Row& row = rows_[index];
            double widestStep = 0;
            for (const Chunk::Link& each : row.links)
                widestStep =
                    std::max(widestStep, std::abs(items_[each.from].x - items_[each.to].x));
            row.top = row.bottom = y + std::round(std::min(20 + widestStep / 14, 90.0));
            const auto members =
                std::span(order_).subspan(row.first, rows_[index + 1].first - row.first);
            std::ranges::sort(members, {}, [&](std::uint32_t item) { return items_[item].x; });
            for (std::size_t member = 0; member < members.size(); ++member) {
                const Item& item = items_[members[member]];
                if (!item.box)
                    continue;
                Box& box = diagram_.boxes[item.box.index];
                placeBox(diagram_, box, item.x, row.top);
                row.bottom = std::max(row.bottom, box.rect.bottom() + metrics::labelHeight);
                if (box.portCount == 1)
                    diagram_.ports[box.firstPort].room = roomAt(members, member);
            }
            y = row.bottom;
        }
    }

    /// A label may cover lanes, and reach halfway to the next box.
    double roomAt(std::span<const std::uint32_t> members, std::size_t member) const
    {
        const Item& item = items_[members[member]];
        double room = std::max(widestLabel, item.width);
        const auto stopAtBox = [&](auto neighbours) {
            const auto next = std::ranges::find_if(neighbours, [&](std::uint32_t each) {
                return static_cast<bool>(items_[each].box);
            });
            if (next != neighbours.end())
                room = std::min(room, std::abs(items_[*next].x - item.x) +
                                          (item.width - items_[*next].width) / 2 - 6);
        };
        stopAtBox(members.subspan(member + 1));
        stopAtBox(members.first(member) | std::views::reverse);
        return room;
    }

    void route(BoxId box)
    {
        const int row = rowOf_[box.index];
        const std::span<const Edge> entering = diagram_.edgesInto(box);
        std::vector<Edge*> edges;
        for (const Edge& edge : entering)
            edges.push_back(
                &diagram_.edges[static_cast<std::size_t>(&edge - diagram_.edges.data())]);
        const auto xAt = [&](const Edge& edge, int at) {
            return at == rowOf_[sourceOf(edge)] ? diagram_[edge.from].x
                                                : items_[carrier(edge.from, at)].x;
        };
        std::ranges::stable_sort(edges, {}, [&](const Edge* edge) { return xAt(*edge, row - 1); });
        std::vector<Point>& points = diagram_.points.edit();
        for (std::size_t position = 0; Edge* edge : edges) {
            edge->firstPoint = static_cast<std::uint32_t>(points.size());
            appendDeparture(diagram_, diagram_[edge->from], points);
            for (int at = rowOf_[sourceOf(*edge)]; at < row; ++at) {
                const Row& passed = rows_[static_cast<std::size_t>(at)];
                const double x = xAt(*edge, at);
                if (x != points.back().x)
                    points.push_back({x, passed.top});
                if (x == points[points.size() - 2].x)
                    points.pop_back();
                points.push_back({x, passed.bottom});
            }
            points.push_back(arrivalAt(diagram_[box], position++, edges.size()));
            edge->pointCount = static_cast<std::uint32_t>(points.size()) - edge->firstPoint;
        }
    }

    Diagram& diagram_;
    std::vector<int> rowOf_;
    /// The boxes, under their own ids, and then the lanes.
    std::vector<Item> items_;
    std::vector<std::uint32_t> firstLane_;
    /// With one more at the end.
    std::vector<Row> rows_;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> positionOf_;
    std::map<Chunk, std::vector<double>> arranged_;
};

} // namespace

std::optional<Diagram> layOut(const ModelIndex& index, const View& view,
                              const std::stop_token& stop)
{
    Diagram diagram = sketchOf(index, view);
    for (Box& box : diagram.boxes)
        sizeBox(diagram, index, box);
    return Layouter(diagram).run(stop) ? std::optional(std::move(diagram)) : std::nullopt;
}

} // namespace fixpoint

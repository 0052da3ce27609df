#include "core/layout/sketch.h"

#include "core/layout/box_text.h"

#include <algorithm>
#include <map>
#include <set>

namespace fixpoint {
namespace {

constexpr double wideBox = 184;
constexpr double widestBox = 320;
constexpr double letterWidth = 7.6;
constexpr double widestCell = 1400;
/// More inputs or outputs than this of one collapsed module become a single box.
constexpr std::size_t mostSeparatePorts = 3;

/// For a value that no node of the drawn graph produces.
bool isFoldedSource(const ModelIndex& index, ValueId value)
{
    return (index.initializerOf(value) || index.isStoredConstant(value)) &&
           !index.definition(value).isOutput;
}

class Sketcher {
public:
    Sketcher(Diagram& diagram, const ModelIndex& index, const std::vector<bool>& hidden)
        : diagram_(diagram),
          index_(index),
          model_(index.model()),
          hidden_(hidden),
          graph_(model_.graphs[diagram.graph])
    {
    }

    void addAll()
    {
        assignNodes();
        // With room for inputs, outputs and stubs, since growing would copy it all.
        const std::size_t expected = computing_.size() * 5 / 4;
        diagram_.boxes.reserve(expected);
        diagram_.ports.reserve(expected);
        diagram_.edges.reserve(2 * expected);
        addInputs();
        // The inputs go first, so the other boxes only get their final ids now.
        const std::size_t inputCount = diagram_.boxes.size();
        for (BoxId& box : diagram_.boxOfNode)
            box = box ? BoxId{box.index + inputCount} : box;
        for (const auto [node, module] : computing_)
            addPorts(addBox({module ? Box::Kind::Module : Box::Kind::Node, node, module}));
        for (std::size_t box = inputCount; box < diagram_.boxes.size(); ++box)
            addEdges(BoxId{box});
        addOutputs([](ValueId) { return true; });
    }

    void addSome(std::span<const NodeId> nodes, std::span<const ValueId> values)
    {
        for (const ValueId value : values) {
            if (depictionOf(index_, diagram_.graph, value) == Depiction::Terminal)
                addPort(addBox({.kind = Box::Kind::Input, .value = value}), value);
        }
        for (const NodeId node : nodes)
            addPorts(diagram_.boxOfNode[node.index] = addBox({.node = node}));
        for (const NodeId node : nodes)
            addEdges(diagram_.boxOf(node));
        addOutputs([&](ValueId value) { return std::ranges::binary_search(values, value); });
    }

private:
    /// What a box between the inputs and the outputs stands for.
    struct Computing {
        NodeId node;
        ModuleId module;
    };

    bool isHidden(NodeId node) const { return node.index < hidden_.size() && hidden_[node.index]; }

    /// The box of the node in this graph that reads a value, perhaps from inside a body.
    BoxId readerOf(const Use& use) const
    {
        NodeId node = use.node;
        while (node && !diagram_.boxOf(node) && model_.nodes[node].graph != diagram_.graph)
            node = index_.graph(model_.nodes[node].graph).owner;
        return diagram_.boxOf(node);
    }

    void assignNodes()
    {
        const ModuleTree& tree = *diagram_.modules;
        std::vector<ModuleId> collapsedInto(tree.modules().size());
        for (std::size_t index = 1; index < collapsedInto.size(); ++index) {
            const Module& module = tree.modules()[index];
            collapsedInto[index] = collapsedInto[module.parent.index];
            if (!collapsedInto[index] && !diagram_.expansion->contains(module.path))
                collapsedInto[index] = ModuleId{index};
        }
        computing_.reserve(tree.nodes().size());
        for (const NodeId node : tree.nodes()) {
            const ModuleId module = collapsedInto[tree.moduleOf(node).index];
            if (isHidden(node))
                continue;
            if (!module)
                computing_.push_back({.node = node});
            else if (computing_.empty() || computing_.back().module != module)
                computing_.push_back({.module = module});
            diagram_.boxOfNode[node.index] = BoxId{computing_.size() - 1};
        }
    }

    BoxId addBox(Box box)
    {
        box.firstPort = static_cast<std::uint32_t>(diagram_.ports.size());
        diagram_.boxes.push_back(box);
        return BoxId{diagram_.boxes.size() - 1};
    }

    PortId addPort(BoxId box, ValueId value)
    {
        diagram_.ports.push_back({box, value});
        ++diagram_.boxes[box.index].portCount;
        return diagram_.portOfValue[value.index] = PortId{diagram_.ports.size() - 1};
    }

    void addInputs()
    {
        std::vector<ValueId> sources;
        for (const Declaration& input : *graph_.inputs)
            sources.push_back(input.value);
        sources.append_range(index_.graph(diagram_.graph).captures);
        for (const ValueId value : index_.graph(diagram_.graph).values) {
            const Definition& definition = index_.definition(value);
            if (!definition.producer && !definition.isInput() && index_.contains(value))
                sources.push_back(value);
        }
        std::map<BoxId, std::vector<ValueId>> bySoleReader;
        for (const ValueId value : sources) {
            if (isFoldedSource(index_, value))
                continue;
            std::set<BoxId> readers;
            for (const Use& use : index_.uses(value))
                readers.insert(readerOf(use));
            readers.erase(BoxId{});
            const bool feedsOneModule =
                readers.size() == 1 && computing_[readers.begin()->index].module;
            if (!readers.empty() || hidden_.empty())
                bySoleReader[feedsOneModule ? *readers.begin() : BoxId{}].push_back(value);
        }
        for (const auto& [reader, values] : bySoleReader) {
            const bool isMerged = reader && values.size() > mostSeparatePorts;
            for (const ValueId value : values) {
                if (isMerged && value != values[0])
                    diagram_.portOfValue[value.index] = diagram_.portOf(values[0]);
                else
                    addPort(
                        addBox({.kind = Box::Kind::Input,
                                .value = value,
                                .count = isMerged ? static_cast<std::uint32_t>(values.size()) : 1}),
                        value);
            }
        }
    }

    void addPorts(BoxId id)
    {
        const Box box = diagram_[id];
        std::vector<ValueId> onlyOutputs;
        for (const NodeId node : diagram_.nodesIn(box)) {
            for (const ValueId output : index_.ports().outputs(node)) {
                if (!output || isHidden(node) || index_.definition(output).producer != node)
                    continue;
                const auto isOutside = [&](const Use& use) {
                    return readerOf(use) && readerOf(use) != id;
                };
                if (box.node || std::ranges::any_of(index_.uses(output), isOutside))
                    addPort(id, output);
                else if (index_.definition(output).isOutput)
                    onlyOutputs.push_back(output);
            }
        }
        std::map<std::string_view, PortId> byStem;
        for (const ValueId output : onlyOutputs) {
            const std::string_view name = model_.values[output].name;
            PortId& port = byStem[name.substr(0, name.find_first_of("0123456789"))];
            if (!port || onlyOutputs.size() <= mostSeparatePorts)
                port = addPort(id, output);
            diagram_.portOfValue[output.index] = port;
        }
    }

    /// The edges into one box are added one after another.
    void addEdge(const Edge& edge)
    {
        Box& box = diagram_.boxes[edge.to.index];
        if (box.edgeCount++ == 0)
            box.firstEdge = static_cast<std::uint32_t>(diagram_.edges.size());
        diagram_.edges.push_back(edge);
    }

    void addEdges(BoxId id)
    {
        const Box& box = diagram_[id];
        std::set<PortId> entering;
        const auto add = [&](ValueId value, std::uint32_t input) {
            const PortId port = diagram_.portOf(value);
            if (port && (box.node || diagram_[port].box != id) &&
                (input != Edge::noInput || entering.insert(port).second))
                addEdge({port, id, input});
        };
        for (const NodeId node : diagram_.nodesIn(box)) {
            const std::span<const ValueId> inputs = index_.ports().inputs(node);
            for (std::uint32_t input = 0; input < inputs.size() && !isHidden(node); ++input)
                add(inputs[input], box.node ? input : Edge::noInput);
            if (!index_.ports().traits(node).hasBodies)
                continue;
            for (const GraphId body : model_.nodes[node].bodies()) {
                for (const ValueId captured : index_.graph(body).captures)
                    add(captured, Edge::noInput);
            }
        }
    }

    void addOutputs(const std::function<bool(ValueId)>& isWanted)
    {
        std::map<PortId, BoxId> boxOfPort;
        for (const Declaration& output : *graph_.outputs) {
            const PortId port = diagram_.portOf(output.value);
            if (!port || !isWanted(output.value))
                continue;
            if (const auto merged = boxOfPort.find(port); merged != boxOfPort.end()) {
                ++diagram_.boxes[merged->second.index].count;
                continue;
            }
            boxOfPort[port] = addBox({.kind = Box::Kind::Output, .value = output.value});
            addEdge({port, boxOfPort[port]});
        }
    }

    Diagram& diagram_;
    const ModelIndex& index_;
    const Model& model_;
    const std::vector<bool>& hidden_;
    const Graph& graph_;
    std::vector<Computing> computing_;
};

/// Where an image has any size, its labels hold two formulas.
double likelyLabelWidth(const Model& model)
{
    const auto& inputs = *model.main().inputs;
    const Shape shape = inputs.empty() ? Shape{} : inputs[0].type.shape.value_or(Shape{});
    const auto open = std::ranges::count_if(shape, [](Dim dim) { return !dim.isNumber(); });
    return metrics::labelWidth + (shape.size() >= 4 && open >= 2 ? 120 : 0);
}

} // namespace

Diagram sketchOf(const ModelIndex& index, const View& view,
                 std::shared_ptr<const ModuleTree> modules)
{
    Diagram diagram;
    diagram.graph = view.graph;
    diagram.modules =
        modules ? std::move(modules) : std::make_shared<ModuleTree>(index, view.graph);
    diagram.expansion =
        view.expansion ? *view.expansion : Shared(diagram.modules->defaultExpansion());
    diagram.hidesNodes = !view.hidden.empty();
    diagram.boxOfNode.resize(index.model().nodes.size());
    diagram.portOfValue.resize(index.model().values.size());
    Sketcher(diagram, index, view.hidden).addAll();
    return diagram;
}

Depiction depictionOf(const ModelIndex& index, GraphId graph, ValueId value)
{
    if (!index.contains(value))
        return Depiction::Absent;
    const bool isOwn = index.model().values[value].graph == graph;
    if (!isOwn && !std::ranges::binary_search(index.graph(graph).captures, value))
        return Depiction::Absent;
    if (const NodeId producer = index.definition(value).producer; producer && isOwn)
        return isDrawn(index, producer) ? Depiction::Computed : Depiction::Folded;
    return isFoldedSource(index, value) ? Depiction::Folded : Depiction::Terminal;
}

void addToSketch(Diagram& diagram, const ModelIndex& index, std::span<const NodeId> nodes,
                 std::span<const ValueId> values)
{
    Sketcher(diagram, index, {}).addSome(nodes, values);
}

BoxId addStub(Diagram& diagram, Edge& edge)
{
    constexpr Rect stubSize{0, 0, 150, 18};
    const BoxId id{diagram.boxes.size()};
    const ValueId value = diagram[edge.from].value;
    ++diagram.ports[edge.from.index].stubs;
    edge.from = PortId{diagram.ports.size()};
    diagram.boxes.push_back({.kind = Box::Kind::Stub,
                             .value = value,
                             .firstPort = edge.from.index,
                             .portCount = 1,
                             .rect = stubSize});
    diagram.ports.push_back({id, value});
    return id;
}

void sizeBox(const Diagram& diagram, const ModelIndex& index, Box& box)
{
    const NodeId shown = nodeShownBy(diagram, box);
    const std::size_t rows = shown ? rowCount(diagram, index, shown) : box.module ? 1 : 0;
    const std::string& title = box.node     ? index.model().nodes[box.node].opType
                               : box.module ? (*diagram.modules)[box.module].name
                                            : index.model().values[box.value].name;
    const auto letters = static_cast<double>(title.size() + (box.count > 1 ? 10 : 0));
    box.rect.width = std::clamp(28 + letterWidth * letters, rows > 0 ? wideBox : 88, widestBox);
    if (shown && index.ports().traits(shown).hasBodies)
        box.rect.width = widestBox;
    box.labelWidth = box.portCount > 1 ? likelyLabelWidth(index.model()) : metrics::labelWidth;
    box.rect.width = std::max(box.rect.width, cellWidth(box) - box.labelWidth + 40);
    box.rect.height =
        metrics::titleHeight + (rows > 0 ? 6 + metrics::rowHeight * static_cast<double>(rows) : 0);
}

double cellWidth(const Box& box)
{
    return std::max(box.rect.width, std::min(box.labelWidth * box.portCount, widestCell));
}

void placeBox(Diagram& diagram, Box& box, double x, double top)
{
    box.rect.x = x - box.rect.width / 2;
    box.rect.y = top;
    for (std::uint32_t position = 0; position < box.portCount; ++position) {
        Port& port = diagram.ports[box.firstPort + position];
        port.room = cellWidth(box) / box.portCount;
        port.x = x + port.room * (position + 0.5 - box.portCount / 2.0);
    }
}

Point arrivalAt(const Box& box, std::size_t position, std::size_t count)
{
    const double step = std::min(26.0, (box.rect.width - 16) / static_cast<double>(count));
    return {box.rect.centre().x +
                step * (static_cast<double>(position) + 0.5 - static_cast<double>(count) / 2),
            box.rect.y};
}

void appendDeparture(const Diagram& diagram, const Port& port, std::vector<Point>& points)
{
    const Rect& source = diagram[port.box].rect;
    points.push_back({std::clamp(port.x, source.x + 8, source.right() - 8), source.bottom()});
    points.push_back({port.x, source.bottom() + metrics::labelHeight});
}

} // namespace fixpoint

#include "core/io/model_decoder.h"

#include "core/io/attribute_codec.h"
#include "core/io/entry_codec.h"
#include "core/io/type_codec.h"
#include "core/support/refuse.h"
#include "core/wire/onnx_fields.h"

#include <unordered_map>

namespace fixpoint {
namespace {

OpsetImport readOpset(WireReader message)
{
    OpsetImport opset;
    while (message.next()) {
        if (message.tag() == OpsetField::Domain)
            message.readText(opset.domain, opset.otherFields);
        else if (message.tag() == OpsetField::Version)
            opset.version = message.integer();
        else
            message.keep(opset.otherFields);
    }
    return opset;
}

/// Reads one graph or function, and turns its names into ids.
class GraphDecoder {
public:
    GraphDecoder(Model& model, ExternalFiles& files, GraphId id, GraphDecoder* outer)
        : model_(model),
          files_(files),
          id_(id),
          outer_(outer),
          depth_(outer ? outer->depth_ + 1 : 0)
    {
        if (depth_ > maxGraphNesting)
            refuse("it nests graphs more than {} deep, which is the limit", maxGraphNesting);
        graph_.parent = outer ? outer->id_ : GraphId{};
    }

    void readGraph(WireReader message)
    {
        if (outer_)
            declareLocalNames(message);
        while (message.next()) {
            switch (message.tag()) {
            case GraphField::Node:
                readNode(message.message());
                break;
            case GraphField::Name:
                message.readText(graph_.name, graph_.otherFields);
                break;
            case GraphField::Initializer:
                addInitializer(readTensor(message.message(), files_));
                break;
            case GraphField::SparseInitializer:
                addInitializer(readSparseTensor(message.message(), files_));
                break;
            case GraphField::Input:
                graph_.inputs.edit().push_back(readDeclaration(message.message()));
                break;
            case GraphField::Output:
                graph_.outputs.edit().push_back(readDeclaration(message.message()));
                break;
            case GraphField::ValueInfo:
                graph_.valueInfo.edit().push_back(readDeclaration(message.message()));
                break;
            default:
                message.keep(graph_.otherFields);
            }
        }
        model_.graphs.edit(id_) = std::move(graph_);
    }

    Function readFunction(WireReader message)
    {
        Function function{.body = id_};
        while (message.next()) {
            switch (message.tag()) {
            case FunctionField::Name:
                message.readText(function.name, function.otherFields);
                break;
            case FunctionField::Domain:
                message.readText(function.domain, function.otherFields);
                break;
            case FunctionField::Overload:
                message.readText(function.overload, function.otherFields);
                break;
            case FunctionField::Input:
                graph_.inputs.edit().push_back({valueNamed(message.text())});
                break;
            case FunctionField::Output:
                graph_.outputs.edit().push_back({valueNamed(message.text())});
                break;
            case FunctionField::Node:
                readNode(message.message());
                break;
            case FunctionField::OpsetImport:
                function.opsets.push_back(readOpset(message.message()));
                break;
            case FunctionField::Defaults:
                function.defaults.push_back(readOwnAttribute(message.message()));
                break;
            case FunctionField::ValueInfo:
                graph_.valueInfo.edit().push_back(readDeclaration(message.message()));
                break;
            default:
                message.keep(function.otherFields);
            }
        }
        graph_.name = function.name;
        model_.graphs.edit(id_) = std::move(graph_);
        return function;
    }

private:
    /// A body's own names hide the outer ones, wherever in the body they are defined.
    void declareLocalNames(WireReader message)
    {
        const auto declareEach = [&](WireReader part, WireTag nameField) {
            while (part.next()) {
                if (part.tag() == nameField && !names_.contains(part.text()))
                    addValue(part.text());
            }
        };
        while (message.next()) {
            if (message.tag() == GraphField::Node)
                declareEach(message.message(), NodeField::Output);
            else if (message.tag() == GraphField::Input)
                declareEach(message.message(), ValueInfoField::Name);
            else if (message.tag() == GraphField::Initializer)
                declareEach(message.message(), TensorField::Name);
        }
    }

    ValueId addValue(std::string_view name)
    {
        const ValueId value = model_.values.add({std::string(name), id_});
        names_.emplace(model_.values[value].name, value);
        return value;
    }

    ValueId valueNamed(std::string_view name)
    {
        if (const auto found = names_.find(name); found != names_.end())
            return found->second;
        return outer_ ? outer_->valueNamed(name) : addValue(name);
    }

    /// For what defines a value, which never refers to an outer one.
    ValueId localValueNamed(std::string_view name)
    {
        const auto found = names_.find(name);
        return found != names_.end() ? found->second : addValue(name);
    }

    void addInitializer(Tensor tensor)
    {
        const ValueId value = localValueNamed(std::exchange(tensor.name, {}));
        graph_.initializers.edit().push_back({value, std::move(tensor)});
    }

    Declaration readDeclaration(WireReader message)
    {
        Declaration declaration;
        std::string name;
        std::optional<WireReader> type;
        while (message.next()) {
            if (message.tag() == ValueInfoField::Name) {
                message.readText(name, declaration.otherFields);
            } else if (message.tag() == ValueInfoField::Type) {
                if (!type)
                    declaration.storedType.emplace();
                *declaration.storedType += message.text();
                message.mergeInto(type);
            } else {
                message.keep(declaration.otherFields);
            }
        }
        if (type)
            declaration.type = readType(std::move(*type));
        declaration.value = name.empty() ? localValueNamed(name) : valueNamed(name);
        return declaration;
    }

    Attribute readOwnAttribute(WireReader message)
    {
        return readAttribute(std::move(message), files_, [this](WireReader body) {
            const GraphId id = model_.graphs.add({});
            GraphDecoder(model_, files_, id, this).readGraph(std::move(body));
            return id;
        });
    }

    void readNode(WireReader message)
    {
        Node node{.graph = id_};
        while (message.next()) {
            switch (message.tag()) {
            case NodeField::Input:
                node.inputs.push_back(message.text().empty() ? ValueId{}
                                                             : valueNamed(message.text()));
                break;
            case NodeField::Output:
                node.outputs.push_back(message.text().empty() ? ValueId{}
                                                              : localValueNamed(message.text()));
                break;
            case NodeField::Name:
                message.readText(node.name, node.otherFields);
                break;
            case NodeField::OpType:
                message.readText(node.opType, node.otherFields);
                break;
            case NodeField::Domain:
                message.readText(node.domain, node.otherFields);
                break;
            case NodeField::Overload:
                message.readText(node.overload, node.otherFields);
                break;
            case NodeField::Attribute:
                node.attributes.push_back(readOwnAttribute(message.message()));
                break;
            default:
                message.keep(node.otherFields);
            }
        }
        graph_.nodes.edit().push_back(model_.nodes.add(std::move(node)));
    }

    Model& model_;
    ExternalFiles& files_;
    GraphId id_;
    GraphDecoder* outer_;
    int depth_;
    Graph graph_;
    /// The keys lie in the model's table, whose rows never move.
    std::unordered_map<std::string_view, ValueId> names_;
};

Model readModel(WireReader message, ExternalFiles& files)
{
    Model model;
    ModelHeader& header = model.header.edit();
    model.graphs.add({});
    std::optional<WireReader> graph;
    std::vector<WireReader> functions;
    while (message.next()) {
        switch (message.tag()) {
        case ModelField::IrVersion:
            header.irVersion = message.integer();
            break;
        case ModelField::ProducerName:
            message.readText(header.producerName, header.otherFields);
            break;
        case ModelField::ProducerVersion:
            message.readText(header.producerVersion, header.otherFields);
            break;
        case ModelField::DocString:
            message.readText(header.docString, header.otherFields);
            break;
        case ModelField::OpsetImport:
            header.opsets.push_back(readOpset(message.message()));
            break;
        case ModelField::Metadata:
            header.metadata.push_back(readEntry(message.message()));
            break;
        case ModelField::Graph:
            message.mergeInto(graph);
            break;
        case ModelField::Functions:
            functions.push_back(message.message());
            break;
        default:
            message.keep(header.otherFields);
        }
    }
    if (!graph)
        refuse("it holds no graph, so it is cut short or not an ONNX model");
    GraphDecoder(model, files, Model::mainGraph, nullptr).readGraph(*graph);
    for (const WireReader& function : functions) {
        GraphDecoder decoder(model, files, model.graphs.add({}), nullptr);
        model.functions.edit().push_back(decoder.readFunction(function));
    }
    model.header.edit().source.dataFiles = files.paths();
    return model;
}

} // namespace

Result<Model> decodeModel(const Bytes& bytes, const std::optional<std::filesystem::path>& file)
{
    return attempt([&] {
        WireSource source(bytes);
        ExternalFiles files(file);
        return readModel(WireReader(source), files);
    });
}

} // namespace fixpoint

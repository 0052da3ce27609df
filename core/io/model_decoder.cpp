#include "core/io/model_decoder.h"

#include "core/io/attribute_codec.h"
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
        if (message.field() == PairField::First)
            message.readText(opset.domain, opset.otherFields);
        else if (message.field() == PairField::Second)
            opset.version = message.integer();
        else
            message.keep(opset.otherFields);
    }
    return opset;
}

MetadataEntry readMetadata(WireReader message)
{
    MetadataEntry entry;
    while (message.next()) {
        if (message.field() <= PairField::Second)
            message.readText(message.field() == PairField::First ? entry.key : entry.value,
                             entry.otherFields);
        else
            message.keep(entry.otherFields);
    }
    return entry;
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
            switch (message.field()) {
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
            switch (message.field()) {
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
        const auto declareEach = [&](WireReader part, std::uint32_t nameField) {
            while (part.next()) {
                if (part.field() == nameField && !names_.contains(part.text()))
                    addValue(part.text());
            }
        };
        while (message.next()) {
            if (message.field() == GraphField::Node)
                declareEach(message.message(), NodeField::Output);
            else if (message.field() == GraphField::Input)
                declareEach(message.message(), ValueInfoField::Name);
            else if (message.field() == GraphField::Initializer)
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
        while (message.next()) {
            if (message.field() == ValueInfoField::Name) {
                message.readText(name, declaration.otherFields);
            } else if (message.field() == ValueInfoField::Type) {
                declaration.storedType = message.text();
                declaration.type = readType(message.message());
            } else {
                message.keep(declaration.otherFields);
            }
        }
        declaration.value = name.empty() ? localValueNamed(name) : valueNamed(name);
        return declaration;
    }

    Attribute readOwnAttribute(WireReader message)
    {
        return readAttribute(message, files_, [this](WireReader body) {
            const GraphId id = model_.graphs.add({});
            GraphDecoder(model_, files_, id, this).readGraph(body);
            return id;
        });
    }

    void readNode(WireReader message)
    {
        Node node{.graph = id_};
        while (message.next()) {
            switch (message.field()) {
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
    bool hasGraph = false;
    while (message.next()) {
        switch (message.field()) {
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
            header.metadata.push_back(readMetadata(message.message()));
            break;
        case ModelField::Graph:
            if (std::exchange(hasGraph, true))
                refuse("it holds more than one model");
            GraphDecoder(model, files, Model::mainGraph, nullptr).readGraph(message.message());
            break;
        case ModelField::Functions: {
            GraphDecoder decoder(model, files, model.graphs.add({}), nullptr);
            model.functions.edit().push_back(decoder.readFunction(message.message()));
            break;
        }
        default:
            message.keep(header.otherFields);
        }
    }
    if (!hasGraph)
        refuse("it holds no graph, so it is cut short or not an ONNX model");
    // The imports follow the graph, so a file that is cut just there is still well formed.
    if (header.opsets.empty() && header.irVersion >= 3 && message.field() == ModelField::Graph)
        refuse("it ends before its opset imports, so it is cut short or incomplete");
    return model;
}

} // namespace

Result<Model> decodeModel(const Bytes& bytes, const std::optional<std::filesystem::path>& folder)
{
    return attempt([&] {
        WireSource source(bytes);
        ExternalFiles files(folder);
        return readModel(WireReader(source), files);
    });
}

} // namespace fixpoint

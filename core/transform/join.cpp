#include "core/edit/fragment.h"
#include "core/edit/graph_copy.h"
#include "core/io/output_guard.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/inline_functions.h"
#include "core/transform/opset/ir_version.h"
#include "core/transform/opset/opset.h"

#include <ranges>

namespace fixpoint {

struct Join : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "join",
        .title = "Join Another Model",
        .purpose = "Feeds this model's outputs into another. Ports of the same name are connected, "
                   "and so is a single output with a single input. The later opset wins.",
        .example = "--file decoder.onnx --connect hidden=encoder_states"};

    std::string file;
    std::vector<std::string> connect;

    std::vector<Parameter> parameters()
    {
        return {{"file", "The other's file", &file},
                {"connect", "OUTPUT=INPUT", &connect, Parameter::Need::Optional}};
    }

    std::string describe(const Model& /*before*/) const
    {
        return "Join " + printable(std::filesystem::path(file).filename().string());
    }

    void apply(Draft& draft) const
    {
        Model source = orRefuse(loadSecondModel(draft.model(), file));
        const ModelIndex other(reconciled(draft, source));
        const Model& added = other.model();
        const std::map<ValueId, ValueId> sources = sourcesFor(other, draft.before());
        if (std::ranges::none_of(sources,
                                 [&](const auto& pair) { return draft.isOutput(pair.second); }))
            refuse(
                "No output has the name of an input of the other model; give pairs OUTPUT=INPUT");
        GraphCopy copy(added, draft);
        for (Declaration input : *added.main().inputs) {
            const auto feed = sources.find(input.value);
            if (feed != sources.end()) {
                checkTypes(draft, feed->second, input.type);
                copy.map(input.value, feed->second);
            } else if (!other.initializerOf(input.value)) {
                input.value = copy.value(input.value, Model::mainGraph);
                draft.graph(Model::mainGraph).inputs.edit().push_back(std::move(input));
            }
        }
        const std::size_t first = draft.model().nodes.size();
        copy.contents(Model::mainGraph, Model::mainGraph);
        copyCalledFunctions(added, draft, first);
        std::vector<Declaration> results = *added.main().outputs;
        for (Declaration& result : results)
            result.value = copy.value(result.value, Model::mainGraph);
        PortMap ports{.outputsMayChange = true};
        for (const auto list : {&Graph::inputs, &Graph::outputs}) {
            for (const Declaration& port : *(added.main().*list))
                ports.joints.push_back({draft.nameOf(copy.value(port.value, Model::mainGraph)),
                                        added.values[port.value].name});
        }
        draft.promise() = {.ports = {.outputsMayChange = true},
                           .addedPart = Promise::Part{std::move(source), std::move(ports)}};
        replaceOutputs(draft, {std::from_range, sources | std::views::values}, results);
    }

private:
    /// The new ones stand where the first used one stood, since callers take outputs by position.
    static void replaceOutputs(Draft& draft, const std::set<ValueId>& used,
                               std::span<const Declaration> results)
    {
        const auto isUsed = [&](const Declaration& output) { return used.contains(output.value); };
        std::vector<Declaration>& outputs = draft.graph(Model::mainGraph).outputs.edit();
        const auto place = std::ranges::find_if(outputs, isUsed) - outputs.begin();
        std::erase_if(outputs, isUsed);
        for (const Declaration& result : results)
            draft.addOutput(result);
        std::rotate(outputs.begin() + place, outputs.end() - std::ssize(results), outputs.end());
    }

    /// Brings both to one opset. The other's functions are inlined where names might clash.
    static Model reconciled(Draft& draft, const Model& source)
    {
        Draft other(ModelIndex{source}, draft.context());
        if (!draft.model().functions->empty() && !other.model().functions->empty())
            InlineFunctions::apply(other);
        const auto opsetOf = [](const Draft& each) {
            return defaultOpset(each.model(), Model::mainGraph);
        };
        const int opset = std::max(opsetOf(draft), opsetOf(other));
        for (Draft* each : {&draft, &other}) {
            if (opsetOf(*each) < opset)
                SetOpset{.version = opset}.apply(*each);
            each->settle();
        }
        const Edited result = std::move(other).finish();
        for (const Warning& warning : result.warnings)
            draft.note("In the other model: " + warning.text);
        constexpr std::int64_t firstWithUnlistedWeights = 4;
        setIrVersion(draft, std::max({draft.model().header->irVersion.value_or(0),
                                      result.model.header->irVersion.value_or(0),
                                      firstWithUnlistedWeights}));
        draft.settle();
        ModelHeader& header = draft.model().header.edit();
        for (const OpsetImport& wanted : result.model.header->opsets) {
            const std::optional<int> own =
                opsetVersion(header.opsets, canonicalDomain(wanted.domain));
            if (!own)
                header.opsets.push_back(wanted);
            else if (*own != wanted.version)
                draft.note(fmt::format("The models import {} in different versions; {} is kept.",
                                       inQuotes(wanted.domain), *own));
        }
        return result.model;
    }

    /// By the other model's inputs.
    std::map<ValueId, ValueId> sourcesFor(const ModelIndex& other, const ModelIndex& own) const
    {
        const auto portOf = [](const ModelIndex& index, std::string_view name) {
            const ValueId value = index.findValue(trimmed(name));
            return value && (index.definition(value).isInput() || index.definition(value).isOutput)
                       ? value
                       : ValueId{};
        };
        std::map<ValueId, ValueId> sources;
        for (const std::string_view pair : connect) {
            const ValueId output = portOf(own, pair.substr(0, pair.find('=')));
            const ValueId input = portOf(other, pair.substr(pair.find('=') + 1));
            if (!output || !input || !other.definition(input).isInput())
                refuse("{} does not name an output of this model and an input of the other",
                       inQuotes(pair));
            sources[input] = output;
        }
        const auto& inputs = *other.model().main().inputs;
        if (inputs.size() == 1 && own.model().main().outputs->size() == 1)
            sources.try_emplace(inputs[0].value, own.model().main().outputs->front().value);
        for (const Declaration& input : inputs) {
            const ValueId same = portOf(own, other.model().values[input.value].name);
            if (same && !other.initializerOf(input.value))
                sources.try_emplace(input.value, same);
        }
        return sources;
    }

    static void checkTypes(Draft& draft, ValueId source, const Type& wanted)
    {
        const Type& given = draft.types().type(source);
        const auto clash = [](Dim a, Dim b) { return a.isNumber() && b.isNumber() && a != b; };
        if (!couldBeSameType(given, wanted) ||
            (given.shape && wanted.shape &&
             !std::ranges::equal(*given.shape, *wanted.shape, std::not_fn(clash))))
            refuse("{} is {}, but the other model takes {}", inQuotes(draft.nameOf(source)),
                   given.withoutContents(), wanted);
    }
};

FIXPOINT_TRANSFORM(Join)

} // namespace fixpoint

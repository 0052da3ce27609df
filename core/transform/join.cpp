#include "core/edit/draft.h"
#include "core/edit/fragment.h"
#include "core/edit/graph_copy.h"
#include "core/edit/size_edits.h"
#include "core/io/output_guard.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/inline_functions.h"
#include "core/transform/join_opsets.h"

#include <ranges>

namespace fixpoint {

struct Join {
    static constexpr EditInfo info{
        .name = "join",
        .title = "Join Another Model",
        .purpose = "Feeds this model's outputs into another. An output is connected to the input "
                   "of its name, and a single output to a single input. Inputs are shared only "
                   "where you connect them. The later opset wins.",
        .example = "--file decoder.onnx --connect hidden=encoder_states"};

    std::filesystem::path file;
    std::vector<std::string> connect;

    Parameters parameters()
    {
        return {needs("file", &file, "The model that reads this one's outputs")
                    .labelled("The other's file"),
                takes("connect", &connect, "Each is OUTPUT=INPUT, for a pair whose names differ")
                    .labelled("OUTPUT=INPUT")};
    }

    std::string describe(const Model& /*before*/) const
    {
        return "Join " + file.filename().string();
    }

    void apply(Draft& draft) const
    {
        Model source = orRefuse(loadSecondModel(draft.model(), file));
        const ModelIndex alike(reconciled(draft, source));
        const Sources sources = sourcesFor(alike, draft.before());
        if (std::ranges::none_of(sources,
                                 [&](const auto& pair) { return draft.isOutput(pair.second); }))
            refuse(
                "No output has the name of an input of the other model; give pairs OUTPUT=INPUT");
        const ModelIndex other(withSizesApart(draft, alike, sources));
        const Model& added = other.model();
        GraphCopy copy(added, draft);
        for (const Declaration& input : *added.main().inputs) {
            if (const auto feed = sources.find(input.value); feed != sources.end()) {
                checkTypes(draft, feed->second, input.type);
                copy.map(input.value, feed->second);
            }
        }
        const std::size_t first = draft.model().nodes.size();
        copy.contents(Model::mainGraph, Model::mainGraph);
        copyCalledFunctions(added, draft, first);
        const auto copyOf = [&](ValueId value) { return copy.value(value, Model::mainGraph); };
        for (Declaration input : *added.main().inputs) {
            if (sources.contains(input.value) || other.isStoredConstant(input.value))
                continue;
            input.value = copyOf(input.value);
            draft.graph(Model::mainGraph).inputs.edit().push_back(std::move(input));
        }
        std::vector<Declaration> results = *added.main().outputs;
        for (Declaration& result : results)
            result.value = copyOf(result.value);
        replaceOutputs(draft, {std::from_range, sources | std::views::values}, results);

        std::vector<Declaration> ports = *added.main().inputs;
        ports.append_range(*added.main().outputs);
        for (const Declaration& port : ports) {
            if (!sources.contains(port.value) && !other.isStoredConstant(port.value))
                restoreName(draft, copyOf(port.value), added.values[port.value].name);
        }
        PortMap toOther{.outputsMayChange = true};
        for (const Declaration& port : ports)
            toOther.joints.push_back(
                {draft.nameOf(copyOf(port.value)), added.values[port.value].name});
        draft.promise() = {.ports = portsToFirst(draft),
                           .addedPart = Promise::Part{std::move(source), std::move(toOther)}};
    }

private:
    /// For an input of the other model, the value that feeds it.
    using Sources = std::map<ValueId, ValueId>;

    /// A former output may have given up its name.
    static PortMap portsToFirst(const Draft& draft)
    {
        const Model& first = draft.before().model();
        PortMap ports{.outputsMayChange = true};
        for (const Declaration& output : *first.main().outputs)
            ports.joints.push_back({draft.nameOf(output.value), first.values[output.value].name});
        return ports;
    }

    /// Callers know a port by its name, so any value inside the first model gives way.
    static void restoreName(Draft& draft, ValueId port, const std::string& name)
    {
        const std::string spare = draft.nameOf(port);
        if (spare == name)
            return;
        const auto hasName = [&](const Declaration& each) {
            return draft.nameOf(each.value) == name;
        };
        if (std::ranges::any_of(*draft.model().main().inputs, hasName) ||
            std::ranges::any_of(*draft.model().main().outputs, hasName)) {
            draft.note(fmt::format("Both models have a port {}, so the other's is now {}.",
                                   inQuotes(name), inQuotes(spare)));
            return;
        }
        for (std::size_t position = 0; position < draft.model().values.size(); ++position) {
            const ValueId value{position};
            if (draft.model().values[value].name == name &&
                !draft.model().functionAround(draft.model().values[value].graph))
                draft.model().values.edit(value).name = spare;
        }
        draft.model().values.edit(port).name = name;
    }

    /// The names of the sizes that a connection shows to be the same in both models.
    static std::set<std::string> sharedSizes(Draft& draft, const Model& other,
                                             const Sources& sources)
    {
        std::set<std::string> shared;
        for (const Declaration& input : *other.main().inputs) {
            const auto feed = sources.find(input.value);
            if (feed == sources.end())
                continue;
            const Shape given = draft.types().type(feed->second).shape.value_or(Shape{});
            const Shape wanted = input.type.shape.value_or(Shape{});
            for (const auto [ours, theirs] : std::views::zip(given, wanted)) {
                if (theirs.symbol() && toString(ours) == theirs.symbol()->name)
                    shared.insert(theirs.symbol()->name);
            }
        }
        return shared;
    }

    /// The other model, with a new name for each size that only happens to be called like one here.
    static Model withSizesApart(Draft& draft, const ModelIndex& other, const Sources& sources)
    {
        const InputSizes ours(draft.before(), {});
        const InputSizes theirs(other, {});
        const std::set<std::string> shared = sharedSizes(draft, other.model(), sources);
        std::map<std::string, std::string> renamed;
        Draft apart(other);
        rewriteSizes(apart, [&](const Symbol& symbol) -> std::optional<Dim> {
            const NamedSize* size = ours.find(symbol.name);
            if (!size || size->isFormula || size->placeholder || shared.contains(symbol.name))
                return std::nullopt;
            std::string& name = renamed[symbol.name];
            for (int number = 2; name.empty() || ours.find(name) || theirs.find(name); ++number)
                name = fmt::format("{}_{}", symbol.name, number);
            return Dim::named(name);
        });
        for (const auto& [old, name] : renamed)
            draft.note(fmt::format("Both models have a size {}, so the other's is now {}.",
                                   inQuotes(old), inQuotes(name)));
        return std::move(apart).finish().model;
    }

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
        shareOpsets(draft, other);
        const Edited result = std::move(other).finish();
        for (const Warning& warning : result.warnings)
            draft.note("In the other model: " + warning.text);
        return result.model;
    }

    Sources sourcesFor(const ModelIndex& other, const ModelIndex& own) const
    {
        const auto portOf = [](const ModelIndex& index, std::string_view name) {
            const ValueId value = index.findValue(trimmed(name));
            return value && (index.definition(value).isInput() || index.definition(value).isOutput)
                       ? value
                       : ValueId{};
        };
        Sources sources;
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
            if (same && own.definition(same).isOutput && !other.initializerOf(input.value))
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

FIXPOINT_EDIT(Join)

} // namespace fixpoint

#include "core/edit/draft.h"
#include "core/edit/interface_edits.h"
#include "core/edit/moved_attributes.h"
#include "core/edit/node_edits.h"
#include "core/edit/size_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/types/model_checks.h"
#include "core/ir/attribute_text.h"
#include "core/ops/onnx_schemas.h"
#include "core/repair/candidates/names.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/opset/ir_version.h"
#include "core/transform/opset/opset.h"
#include "core/transform/sizes/bind.h"

#include <ranges>

namespace fixpoint {
namespace {

/// Whether every standard node has the form that this opset gives its operator.
bool suitsOpset(const TypedGraph& types, int opset)
{
    return std::ranges::all_of(types.order(), [&](SiteId site) {
        const Node& node = types.nodeAt(site);
        if (types.index().ports().traits(types.nodeIdAt(site)).isConstant ||
            !canonicalDomain(node.domain).empty())
            return true;
        const Operator* op = types.options().operators.find("", node.opType, opset);
        return op ? hasFormOf(*op->signature, node.inputs.size(), node.attributes)
                  : versionsOf("", node.opType).empty();
    });
}

/// The IR version tells which opsets the model's writer could know.
Candidates otherOpsets(const TypedGraph& types, SiteId site)
{
    constexpr int oldest = 7;
    constexpr std::size_t mostOffered = 2;
    const ModelHeader& header = *types.model().header;
    const std::optional<int> current = opsetVersion(header.opsets, "");
    const auto isKnownToWriter = [&](int opset) {
        return irVersionOf("", opset) <= header.irVersion.value_or(newestIrVersion);
    };
    const auto isOfFunctions = [&](int opset) {
        return std::ranges::any_of(*types.model().functions, [&](const Function& function) {
            return opsetVersion(function.opsets, "") == opset;
        });
    };
    std::vector<int> opsets(std::from_range, std::views::iota(oldest, newestOpset("") + 1));
    std::erase(opsets, current);
    std::ranges::stable_sort(opsets, {}, [&](int opset) {
        return std::tuple(
            !isOfFunctions(opset), !isKnownToWriter(opset),
            std::abs(opset - current.value_or(isKnownToWriter(opset) ? newestOpset("") : 0)));
    });
    Candidates found;
    for (const int opset : opsets) {
        if (found.size() == mostOffered || !suitsOpset(types, opset))
            continue;
        // Without a number, or with a later one, operators such as Softmax may have meant
        // otherwise.
        const bool isLowered = current > opset;
        found.push_back(
            {.edits = {ImportOpset{.version = opset}},
             .cost = (current && isKnownToWriter(*current) ? costs::otherOpset
                                                           : costs::opsetInPlaceOfNone) +
                     costs::perOtherOpset * static_cast<double>(found.size()),
             .nature = isLowered ? Nature::Form : Nature::Free,
             .site = site,
             .reason = fmt::format("every node has the form of opset {}", opset)});
    }
    return found;
}

constexpr double mostMistypedLetters = 2;

class SignatureFinder {
public:
    explicit SignatureFinder(const Clues& clues)
        : types_(clues.types),
          site_(clues.failing()),
          id_(clues.problem.node),
          node_(types_.nodeAt(site_)),
          op_(types_.at(site_).op)
    {
    }

    Candidates find() &&
    {
        if (const std::string_view domain = canonicalDomain(node_.domain); domain.empty())
            found_ = otherOpsets(types_, site_);
        else
            importDomain(domain);
        if (!op_) {
            findOperator();
            return std::move(found_);
        }
        for (const Attribute& attribute : node_.attributes)
            mendAttribute(attribute);
        moveInputToAttribute();
        return std::move(found_);
    }

private:
    void offer(std::vector<Edit> edits, double cost, Nature nature)
    {
        found_.push_back({std::move(edits), cost, nature, site_});
    }

    void importDomain(std::string_view domain)
    {
        const Model& model = types_.model();
        if (opsetVersion(model.opsetsOf(node_.graph), domain) && op_)
            return;
        std::optional<int> version = opsetVersion(model.header->opsets, domain);
        if (const auto versions = versionsOf(domain, node_.opType); !versions.empty())
            version = std::max(version.value_or(1), versions[0].since);
        offer({ImportOpset{std::string(domain), version.value_or(1)}}, costs::slip, Nature::Form);
        for (int later = version.value_or(1) + 1; later <= newestOpset(domain); ++later)
            offer({ImportOpset{std::string(domain), later}},
                  costs::laterDomainVersion + costs::perOtherOpset * later, Nature::Form);
    }

    void findOperator()
    {
        const auto consider = [&](std::string_view domain, std::string_view name) {
            const bool isSame = lowerCase(name) == lowerCase(node_.opType);
            const auto difference = static_cast<double>(
                editDistance(lowerCase(name), lowerCase(elided(node_.opType, 64))));
            if (difference <= mostMistypedLetters &&
                (name != node_.opType || domain != node_.domain))
                offer({SetOperator{id_, std::string(name), std::string(domain)}},
                      costs::slip * (1 + difference) +
                          (domain == node_.domain ? 0 : costs::forOtherDomain),
                      isSame ? Nature::Slip : Nature::Free);
        };
        for (const auto& [domain, name] : types_.options().operators.names())
            consider(domain, name);
        for (const Function& function : *types_.model().functions)
            consider(function.domain, function.name);
        if (const auto versions = versionsOf("", node_.opType); !versions.empty())
            offer({SetOpset{.version = versions[0].since}}, costs::slip, Nature::Form);
    }

    void mendAttribute(const Attribute& attribute)
    {
        if (const AttributeSpec* spec = op_->signature->attribute(attribute.name)) {
            if (auto retyped = parseAttribute(attribute.name, spec->type, valueText(attribute));
                retyped && spec->type != attribute.type)
                offer({SetAttribute{id_, *retyped}}, costs::slip, Nature::Form);
        } else if (inputForAttribute(*op_->signature, attribute.name)) {
            offer({AttributeToInput{id_, attribute.name}}, costs::slip, Nature::Form);
        } else {
            for (const AttributeSpec& near : op_->signature->attributes) {
                const bool isAlike =
                    differenceOfNames(near.name, attribute.name) <= mostMistypedLetters;
                // Other frameworks have other words, such as dim for axis.
                const bool isVacant = near.type == attribute.type && !node_.attribute(near.name);
                const bool isLikely = isAlike || near.required;
                if (isAlike || isVacant)
                    offer({SetAttribute{id_, Attribute::of(near.name, attribute.value)},
                           RemoveAttribute{id_, attribute.name}},
                          isLikely ? costs::likelyAttribute : costs::vacantAttribute,
                          isLikely ? Nature::Slip : Nature::Free);
            }
        }
        if (op_->processor)
            chooseOption(attribute);
        if (attribute.graphs().empty())
            offer({RemoveAttribute{id_, attribute.name}}, costs::removedAttribute, Nature::Lossy);
    }

    void chooseOption(const Attribute& attribute)
    {
        constexpr double whollyUnlike = 5;
        constexpr double lettersOfOneSlip = 3;
        const std::string given = lowerCase(valueText(attribute));
        for (const Choice& choice : op_->processor->choices) {
            if (choice.attribute != attribute.name)
                continue;
            for (const std::string_view option : choice.options) {
                const double difference = differenceOfNames(lowerCase(option), given);
                offer({SetAttribute{id_, Attribute::of(attribute.name, std::string(option))}},
                      costs::slip + std::min(difference, whollyUnlike) / lettersOfOneSlip,
                      difference <= mostMistypedLetters ? Nature::Slip : Nature::Free);
            }
        }
    }

    void moveInputToAttribute()
    {
        const std::size_t last = node_.inputs.size() - 1;
        const auto constant = node_.input(last)
                                  ? tensorOfContents(types_.type(types_.input(site_, last)))
                                  : std::nullopt;
        for (const AttributeSpec& spec : op_->signature->attributes) {
            const auto attribute = constant ? inputAsAttribute(*constant, spec) : std::nullopt;
            if (attribute && !node_.attribute(spec.name))
                offer({SetAttribute{id_, *attribute}, RemoveNodeInput{id_, last}},
                      spec.fallback ? costs::attributeWithDefault : costs::slip,
                      spec.fallback ? Nature::Free : Nature::Form);
        }
    }

    const TypedGraph& types_;
    SiteId site_;
    NodeId id_;
    const Node& node_;
    const Operator* op_;
    Candidates found_;
};

/// The conversion to the first opset whose operator takes the node's element types.
Candidates laterOpsets(const Clues& clues)
{
    const Node& node = clues.types.nodeAt(clues.failing());
    const Operator* op = clues.types.at(clues.failing()).op;
    if (!op || !node.input(0))
        return {};
    const Type& input = clues.types.type(clues.types.input(clues.failing(), 0));
    const auto takesInput = [&](const Signature& signature) {
        return !signature.inputs.empty() &&
               std::ranges::any_of(signature.inputs[0].allowed,
                                   [&](const Type& type) { return couldBeSameType(type, input); });
    };
    for (const SchemaVersion& version : versionsOf("", node.opType)) {
        if (node.domain.empty() && version.since > op->opset && !takesInput(*op->signature) &&
            takesInput(signatureOf(version)))
            return {{{SetOpset{.version = version.since}},
                     costs::convertedOpset,
                     Nature::Form,
                     clues.failing()}};
    }
    return {};
}

/// The number in place of a name that can stand for no other. Where a layer's weights ask for it,
/// the name was too loose. Elsewhere it is likelier that the node has a size baked in.
Candidates bindingOfPinnedSize(const Clues& clues)
{
    const auto pinned = pinnedSize(clues.problem.condition.value());
    if (!pinned || clues.problem.severity == Severity::Error)
        return {};
    const bool isByWeights = isPinnedByWeights(clues);
    return {{.edits = {Bind{.dims = {{pinned->first->name, pinned->second}}}},
             .cost = isByWeights ? costs::sizeOfWeights : costs::boundSize,
             .nature = isByWeights ? Nature::Form : Nature::Port,
             .site = clues.failing(),
             .reason = isByWeights ? "the weights are for that size" : ""}};
}

} // namespace

Candidates structureCandidates(const Clues& clues)
{
    const Problem& problem = clues.problem;
    const ModelIndex& index = clues.types.index();
    const SiteId site = problem.node ? clues.failing() : SiteId{};
    const auto only = [&](const Edit& edit, double cost = costs::slip,
                          Nature nature = Nature::Form) {
        return Candidates{{{edit}, cost, nature, site}};
    };
    switch (problem.kind) {
    case ProblemKind::DanglingInput:
        return reconnections(clues);
    case ProblemKind::Cycle:
        return cycleCuts(clues);
    case ProblemKind::Signature:
        return site ? SignatureFinder(clues).find() : otherOpsets(clues.types, site);
    case ProblemKind::ElementType:
        return site ? laterOpsets(clues) : Candidates();
    case ProblemKind::PinnedSize:
        return bindingOfPinnedSize(clues);
    case ProblemKind::RepeatedName:
        return {renaming(clues)};
    case ProblemKind::Redefinition:
        return site ? separations(clues) : Candidates();
    case ProblemKind::Unused:
        return site ? only(DeleteNodes{deadNodes(index)}, costs::slip, Nature::Lossy)
                    : Candidates();
    case ProblemKind::Unsorted:
        return only(SortNodes{});
    case ProblemKind::DeclaredType:
        if (const Tensor* stored = site ? nullptr : index.initializerOf(problem.value)) {
            Candidates both =
                only(SetType{problem.value, stored->type()}, costs::otherDeclaration, Nature::Port);
            const Definition& source = index.definition(problem.value);
            const DType declared = source.isInput()
                                       ? (*index.model().main().inputs)[source.input].type.dtype
                                       : DType::Unknown;
            if (isFloat(declared) && isFloat(stored->dtype) &&
                bitWidth(declared) > bitWidth(stored->dtype))
                both.append_range(only(ConvertConstant{problem.value, declared}));
            return both;
        }
        return only(RefreshDeclarations{}, costs::otherDeclaration);
    case ProblemKind::StaleShape:
    case ProblemKind::UndeclaredOutput:
        return only(RefreshDeclarations{});
    case ProblemKind::WrongLabel: {
        const auto [relation, label, needed] = problem.condition.value();
        return only(RenameSize{toString(label), toString(needed)});
    }
    default:
        return {};
    }
}

} // namespace fixpoint

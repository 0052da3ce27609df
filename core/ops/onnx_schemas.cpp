#include "core/ops/onnx_schemas.h"

#include "core/io/attribute_codec.h"
#include "core/ir/type_text.h"
#include "core/ops/later_schemas.h"
#include "core/support/c_locale.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>

namespace onnx {
#define FIXPOINT_SCHEMA(domain, version, name)                                                     \
    class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(domain, version, name);
#include <onnx_schema_list.inc>
#undef FIXPOINT_SCHEMA
} // namespace onnx

namespace fixpoint {
namespace {

struct SchemaSource {
    SchemaVersion version;
    /// Null for a version that the library does not have yet.
    onnx::OpSchema (*build)();
    std::function<void(Signature&)> revise;
};

constexpr std::string_view domainOnnx;
constexpr std::string_view domainOnnxML = "ai.onnx.ml";
constexpr std::string_view domainOnnxPreview = "ai.onnx.preview";

struct Catalogue {
    std::vector<SchemaVersion> versions;
    std::vector<SchemaSource> sources;
};

const Catalogue& catalogue()
{
    static const Catalogue sorted = [] {
        std::vector<SchemaSource> sources{
#define FIXPOINT_SCHEMA(domainName, version, name)                                                 \
    {{domain##domainName, #name, version},                                                         \
     onnx::GetOpSchema<onnx::ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(domainName, version, name)>},
#include <onnx_schema_list.inc>
#undef FIXPOINT_SCHEMA
        };
        // The list gives both preview domains one name.
        for (auto& [version, build, revise] : sources) {
            if (version.domain == domainOnnxPreview && version.name != "FlexAttention")
                version.domain = "ai.onnx.preview.training";
        }
        for (auto& [version, revise] : laterSchemas())
            sources.push_back({version, nullptr, std::move(revise)});
        std::ranges::sort(sources, {}, [](const SchemaSource& source) {
            return std::tie(source.version.domain, source.version.name, source.version.since);
        });
        return Catalogue{{std::from_range, sources | std::views::transform(&SchemaSource::version)},
                         std::move(sources)};
    }();
    return sorted;
}

/// Reads "tensor(float)", "seq(tensor(int64))" or "map(string, float)".
Type typeFromSchema(std::string_view text)
{
    const std::size_t open = text.find('(');
    if (open == std::string_view::npos)
        return parseType(text).value_or(Type{});
    const std::string_view head = text.substr(0, open);
    const std::string_view inner = text.substr(open + 1, text.size() - open - 2);
    if (head.ends_with("seq"))
        return Type::sequence(typeFromSchema(inner));
    if (head.ends_with("optional"))
        return Type::optional(typeFromSchema(inner));
    if (const std::size_t comma = inner.find(','); head.ends_with("map"))
        return Type::map(typeFromSchema(inner.substr(0, comma)).dtype,
                         typeFromSchema(inner.substr(comma + 1)));
    return typeFromSchema(inner);
}

std::vector<Formal> formalsFrom(const onnx::OpSchema& schema,
                                const std::vector<onnx::OpSchema::FormalParameter>& parameters)
{
    std::vector<Formal> formals;
    for (const auto& parameter : parameters) {
        Formal formal{.name = parameter.GetName(),
                      .option = static_cast<Formal::Option>(parameter.GetOption()),
                      .least = static_cast<std::size_t>(parameter.GetMinArity()),
                      .doc = parameter.GetDescription()};
        const auto& constraints = schema.typeConstraintParams();
        const auto constraint =
            std::ranges::find(constraints, parameter.GetTypeStr(),
                              &onnx::OpSchema::TypeConstraintParam::type_param_str);
        if (constraint == constraints.end()) {
            formal.allowed = {typeFromSchema(parameter.GetTypeStr())};
        } else {
            for (const std::string& text : constraint->allowed_type_strs)
                formal.allowed.push_back(typeFromSchema(text));
            if (parameter.GetIsHomogeneous())
                formal.typeVariable = parameter.GetTypeStr();
        }
        formals.push_back(std::move(formal));
    }
    return formals;
}

Attribute attributeFrom(const onnx::AttributeProto& proto)
{
    WireSource source{Bytes(proto.SerializeAsString())};
    ExternalFiles none(std::nullopt);
    return readAttribute(WireReader(source), none, [](const WireReader&) { return GraphId{}; });
}

Signature signatureFrom(const onnx::OpSchema& schema)
{
    Signature signature{.domain = schema.domain(),
                        .name = schema.Name(),
                        .since = schema.since_version(),
                        .deprecated = schema.deprecated(),
                        .inputs = formalsFrom(schema, schema.inputs()),
                        .outputs = formalsFrom(schema, schema.outputs()),
                        .doc = schema.doc() ? schema.doc() : ""};
    for (const auto& [name, attribute] : schema.attributes()) {
        AttributeSpec spec{.name = name,
                           .type = static_cast<AttributeType>(attribute.type),
                           .required = attribute.required,
                           .doc = attribute.description};
        if (attribute.default_value.has_type())
            spec.fallback = attributeFrom(attribute.default_value);
        signature.attributes.push_back(std::move(spec));
    }
    std::ranges::sort(signature.attributes, {}, &AttributeSpec::name);
    return signature;
}

Signature signatureFrom(const SchemaSource& source)
{
    const CLocale plainNumbers;
    if (source.build)
        return signatureFrom(source.build());
    const auto [domain, name, since] = source.version;
    const std::span<const SchemaVersion> versions = versionsOf(domain, name);
    const auto own = std::ranges::find(versions, since, &SchemaVersion::since);
    Signature signature = own == versions.begin() ? Signature{} : signatureOf(*std::prev(own));
    source.revise(signature);
    signature.name = name;
    signature.since = since;
    return signature;
}

} // namespace

std::span<const SchemaVersion> standardSchemas()
{
    return catalogue().versions;
}

std::span<const SchemaVersion> versionsOf(std::string_view domain, std::string_view name)
{
    return std::ranges::equal_range(
        standardSchemas(), std::pair(domain, name), {},
        [](const SchemaVersion& version) { return std::pair(version.domain, version.name); });
}

int newestOpset(std::string_view domain)
{
    int newest = 0;
    for (const SchemaVersion& version : standardSchemas()) {
        if (version.domain == domain)
            newest = std::max(newest, version.since);
    }
    return newest;
}

const Signature& signatureOf(const SchemaVersion& version)
{
    static std::recursive_mutex mutex;
    static std::map<std::size_t, Signature> built;
    const auto position = static_cast<std::size_t>(&version - standardSchemas().data());
    const std::scoped_lock lock(mutex);
    auto found = built.find(position);
    if (found == built.end())
        found = built.emplace(position, signatureFrom(catalogue().sources.at(position))).first;
    return found->second;
}

} // namespace fixpoint

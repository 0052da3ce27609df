#include "core/explain/ports.h"

#include "core/ir/port_roles.h"
#include "core/ir/type_text.h"
#include "core/support/hash.h"

namespace fixpoint {

std::vector<PortGroup> groupsOfPorts(const ModelIndex& index, std::span<const Declaration> ports)
{
    std::vector<PortGroup> groups;
    TextMap<std::size_t> groupOfCacheType;
    for (std::size_t position = 0; position < ports.size(); ++position) {
        const Declaration& port = ports[position];
        const Definition& source = index.definition(port.value);
        if (source.isInitializer() && source.isInput() && !source.isOutput)
            continue;
        std::size_t group = groups.size();
        if (roleOfPort(index.model().values[port.value].name) == PortRole::Cache)
            group = groupOfCacheType.try_emplace(toString(port.type), group).first->second;
        if (group == groups.size())
            groups.emplace_back();
        groups[group].push_back(position);
    }
    return groups;
}

} // namespace fixpoint

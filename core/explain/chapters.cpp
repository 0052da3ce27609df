#include "core/explain/chapters.h"

#include "core/support/hash.h"

#include <ranges>

namespace fixpoint {

std::vector<Rewrite> inChapters(std::vector<Rewrite> rewrites)
{
    const auto shareRound = [](const Rewrite& a, const Rewrite& b) { return a.round == b.round; };
    for (const auto round : rewrites | std::views::chunk_by(shareRound)) {
        TextMap<std::size_t> ranks;
        for (const Rewrite& rewrite : round)
            ranks.try_emplace(rewrite.pattern, ranks.size());
        std::ranges::stable_sort(round, {},
                                 [&](const Rewrite& each) { return ranks.at(each.pattern); });
    }
    return rewrites;
}

std::vector<std::uint32_t> chapterEnds(std::span<const Rewrite> rewrites)
{
    std::vector<std::uint32_t> ends;
    for (std::uint32_t end = 1; end <= rewrites.size(); ++end) {
        if (end == rewrites.size() || rewrites[end].round != rewrites[end - 1].round ||
            rewrites[end].pattern != rewrites[end - 1].pattern)
            ends.push_back(end);
    }
    return ends;
}

std::string describeChapter(std::span<const Rewrite> chapter)
{
    const Rewrite& first = chapter.front();
    if (chapter.size() == 1)
        return first.sentence;
    return fmt::format("'{}' applies at {} nodes. The first: {}", first.pattern, chapter.size(),
                       first.sentence);
}

NodeId nodeInSource(const ModelIndex& source, const Model& result, NodeId node)
{
    if (source.contains(node))
        return node;
    const ValueId value =
        node.index < result.nodes.size() ? result.nodes[node].output(0) : ValueId{};
    return value.index < source.model().values.size() ? source.definition(value).producer
                                                      : NodeId{};
}

} // namespace fixpoint

#pragma once

#include "core/edit/edit.h"

// A transform may make thousands of rewrites. A *chapter* is those of one pattern in one round.

namespace fixpoint {

/// Within each round, those of one pattern follow each other. They keep their order otherwise.
std::vector<Rewrite> inChapters(std::vector<Rewrite> rewrites);

/// For rewrites that are in chapters: the position after each chapter.
std::vector<std::uint32_t> chapterEnds(std::span<const Rewrite> rewrites);

/// "Remove no-op, at 48 nodes. The first: Reshape 'flat' does nothing, and is removed".
std::string describeChapter(std::span<const Rewrite> chapter);

/// The node of an edit's source that stands for one of its result's table: itself or, for one that
/// the edit made, the node that computed its value before. No id where there is none.
NodeId nodeInSource(const ModelIndex& source, const Model& result, NodeId node);

} // namespace fixpoint

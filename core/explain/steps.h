#pragma once

#include "core/edit/edit.h"
#include "core/explain/events.h"

// Inference node by node, in sentences for someone who knows only ONNX.

namespace fixpoint {

/// The nearest step at which a node has learnt or asked for something. Constants are passed over.
Step nextLesson(const Analysis& analysis, Step step, Direction direction);

/// What was learnt in an event, from what, and by which rule.
std::string lessonOf(const Analysis& analysis, const Event& event);
/// What some events, which all lie in one module or body, have found out.
std::string lessonOf(const Analysis& analysis, std::span<const Event> events,
                     std::string_view place);

/// What becomes of a preference, and why.
std::string_view sentenceFor(Fate fate);

/// "on the CPU, as a plain number".
std::string_view placeOf(Kind kind);
/// What it costs or saves to hold a value so, as sentences.
std::string_view meaningOf(Kind kind);

/// How an edit spreads, node by node: what changes, where that stops, and what breaks.
std::vector<Rewrite> waveOf(const TypedGraph& before, const TypedGraph& after);

} // namespace fixpoint

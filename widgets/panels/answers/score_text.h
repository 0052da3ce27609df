#pragma once

#include "core/samples/answers/state_score.h"

#include <QStringList>

namespace fixpoint {

/// The size, the time of a run and the agreement, each empty where it is not known. `state` may be
/// null.
QStringList scoreCellsOf(const StateScore* state);
/// The same as a sentence. Empty without answers.
QString scoreSentenceOf(const StateScore* state);

} // namespace fixpoint

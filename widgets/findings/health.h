#pragma once

#include "widgets/document/document.h"

namespace fixpoint {

/// The worst of what inference, the target and the last run say about the model on show.
struct ModelHealth {
    /// From the best to the worst.
    enum class Level { Good, Unknown, Doubtful, Bad };

    Level level = Level::Good;
    /// A few words.
    QString text;
    /// The id of the command that leads to the cause.
    QString command;
};

ModelHealth healthOf(const Document& document);

} // namespace fixpoint

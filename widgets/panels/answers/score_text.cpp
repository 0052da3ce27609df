#include "widgets/panels/answers/score_text.h"

#include "widgets/common/text.h"

#include <QLocale>

namespace fixpoint {

QStringList scoreCellsOf(const StateScore* state)
{
    QStringList cells(3);
    if (!state)
        return cells;
    if (state->bytes)
        cells[0] = QLocale::c().formattedDataSize(static_cast<qint64>(*state->bytes), 1,
                                                  QLocale::DataSizeSIFormat);
    const Score* score = state->answers();
    if (!score) {
        cells[2] = state->score ? "no answers" : "";
        return cells;
    }
    cells[1] = shown(durationText(score->own->milliseconds()));
    if (score->agreement)
        cells[2] = shown(agreementText(score->source->kind(), *score->agreement));
    return cells;
}

QString scoreSentenceOf(const StateScore* state)
{
    if (!state || !state->score)
        return {};
    if (!state->answers())
        return "It gives no answers. " + shown(state->score->error().message);
    const QStringList cells = scoreCellsOf(state);
    const QString sentence = QString("It has %1, and a run takes %2.").arg(cells[0], cells[1]);
    return cells[2].isEmpty() ? sentence : sentence + " The answers agree by " + cells[2] + ".";
}

} // namespace fixpoint

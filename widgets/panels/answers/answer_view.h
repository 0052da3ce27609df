#pragma once

#include "core/samples/answers/answer_text.h"
#include "core/samples/answers/score.h"

#include <QImage>
#include <QWidget>

namespace fixpoint {

/// One sample with its answers, ready to paint.
struct ShownAnswer {
    struct Picture {
        QString caption;
        QImage image;
        /// Those that have a box are drawn on it.
        std::vector<Statement> boxes;
    };

    AnswerKind kind = AnswerKind::Classes;
    std::vector<Picture> pictures;
    /// The sample's own text, and any that the models have written.
    QString text;
    std::vector<Statement> own;
    std::vector<Statement> source;
};

/// It reads files, and so belongs in a job. Throws a Refusal.
ShownAnswer shownAnswerOf(const Score& score, std::size_t sample);

/// Pictures side by side, each as large as fits.
class PictureRow : public QWidget {
public:
    PictureRow();

    void setPictures(std::vector<ShownAnswer::Picture> pictures);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<ShownAnswer::Picture> pictures_;
};

} // namespace fixpoint

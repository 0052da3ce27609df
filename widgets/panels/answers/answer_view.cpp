#include "widgets/panels/answers/answer_view.h"

#include "core/samples/answers/answer_pictures.h"
#include "core/support/text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

#include <QPainter>

namespace fixpoint {
namespace {

constexpr const char* sourceCaption = "As opened";

QImage asQImage(const Image& image)
{
    return QImage(image.pixels.data(), static_cast<int>(image.width),
                  static_cast<int>(image.height),
                  static_cast<qsizetype>(image.width * image.channels), QImage::Format_RGB888)
        .copy();
}

QString linesOf(std::string_view text)
{
    constexpr std::size_t longestText = 600;
    QStringList lines;
    for (const auto line : elided(text, longestText) | std::views::split('\n'))
        lines << shown(std::string_view(line));
    return lines.isEmpty() ? "(no text)" : lines.join('\n');
}

QString writtenTextOf(const ShownAnswer& answer, const AnswerAgreement* agreement)
{
    QString own = "It writes: " + linesOf(answer.own.front().text);
    if (!agreement)
        return own;
    if (!agreement->partingToken)
        return own + "\n\nThe model as opened writes the same tokens.";
    return QString("%1\n\n%2: %3\n\nThey part at token %4.")
        .arg(own, sourceCaption, linesOf(answer.source.front().text),
             QString::number(*agreement->partingToken + 1));
}

void drawBoxes(QPainter& painter, const ShownAnswer::Picture& picture, const QRectF& place)
{
    const double scale = place.width() / picture.image.width();
    // The best is drawn last, and so lies on top.
    for (const Statement& statement : picture.boxes | std::views::reverse) {
        if (!statement.box)
            continue;
        const Detection& box = *statement.box;
        const auto [red, green, blue] = colourOfClass(box.label);
        const QColor colour(red, green, blue);
        const QRectF frame =
            QRectF(QPointF(box.left, box.top) * scale, QPointF(box.right, box.bottom) * scale)
                .translated(place.topLeft()) &
            place;
        painter.setPen(QPen(colour, 2));
        painter.drawRect(frame);
        const QString label =
            shown(toString({statement.text, statement.score}, AnswerKind::Detections));
        QRectF tag(frame.topLeft(), painter.fontMetrics().size(0, label) + QSize(6, 0));
        tag.moveRight(std::min(tag.right(), place.right()));
        painter.fillRect(tag, colour);
        painter.setPen(Qt::black);
        painter.drawText(tag, Qt::AlignCenter, label);
    }
}

} // namespace

ShownAnswer shownAnswerOf(const Score& score, std::size_t sample)
{
    const AnswerSheet& sheet = *score.own;
    const AnswerKind kind = sheet.kind();
    const bool hasSource = score.samples.contains(sample);
    ShownAnswer answer{.kind = kind, .own = statementsOf(sheet, {&sample, 1}).front()};
    if (hasSource)
        answer.source = statementsOf(*score.source, {&sample, 1}).front();
    if (const std::optional<Image> photo = photoOf(sheet.samples(), sample)) {
        answer.pictures.push_back({{}, asQImage(*photo), answer.own});
        if (kind == AnswerKind::Detections && hasSource && score.samples.at(sample).value < 1)
            answer.pictures.push_back({sourceCaption, answer.pictures[0].image, answer.source});
    }
    if (kind == AnswerKind::Mask || kind == AnswerKind::Image || kind == AnswerKind::Sound) {
        const Answer own = sheet.answer(sample);
        answer.pictures.push_back({"Answer", asQImage(pictureOf(kind, own))});
        if (const std::optional<Image> difference =
                hasSource ? differenceOf(kind, own, score.source->answer(sample)) : std::nullopt)
            answer.pictures.push_back({"Difference", asQImage(*difference)});
    }
    QStringList parts;
    if (sheet.samples().isText(sample))
        parts << linesOf(sheet.samples().textOf(sample));
    if (kind == AnswerKind::Tokens)
        parts << writtenTextOf(answer, hasSource ? &score.samples.at(sample) : nullptr);
    answer.text = parts.join("\n\n");
    return answer;
}

PictureRow::PictureRow()
{
    constexpr int leastHeight = 120;
    setObjectName("Answer pictures");
    setAccessibleName("The sample, and its answer as a picture");
    setMinimumHeight(leastHeight);
}

void PictureRow::setPictures(std::vector<ShownAnswer::Picture> pictures)
{
    pictures_ = std::move(pictures);
    setVisible(!pictures_.empty());
    update();
}

void PictureRow::paintEvent(QPaintEvent* /*event*/)
{
    constexpr double margin = 4;
    QPainter painter(this);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    const double share = width() / static_cast<double>(std::max(pictures_.size(), 1UZ));
    const double captionHeight = pictures_.size() > 1 ? fontMetrics().height() : 0;
    for (double left = 0; const ShownAnswer::Picture& picture : pictures_) {
        const QRectF room = QRectF(left, 0, share, height() - captionHeight)
                                .adjusted(margin, margin, -margin, -margin);
        QRectF place({}, QSizeF(picture.image.size()).scaled(room.size(), Qt::KeepAspectRatio));
        place.moveCenter(room.center());
        painter.drawImage(place, picture.image);
        drawBoxes(painter, picture, place);
        painter.setPen(theme().faint);
        painter.drawText(QRectF(left, place.bottom() + margin, share, captionHeight),
                         Qt::AlignCenter, picture.caption);
        left += share;
    }
}

} // namespace fixpoint

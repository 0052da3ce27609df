#pragma once

#include <QAbstractButton>
#include <QImage>

namespace fixpoint {

/// A button that shows a model: its picture, its title, and a few lines about it.
class ModelCard final : public QAbstractButton {
public:
    ModelCard(const QString& title, const QString& note, int noteLines);

    void setPicture(const QImage& picture);
    bool hasPicture() const { return !picture_.isNull(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QImage picture_;
};

} // namespace fixpoint

#pragma once

#include "widgets/canvas/marks.h"
#include "widgets/canvas/text_cache.h"
#include "widgets/canvas/tools.h"

#include <QVariantAnimation>
#include <QWidget>

namespace fixpoint {

/// The drag data of an operator: its domain, a line break, and its name.
inline constexpr const char* operatorMimeType = "application/x-fixpoint-operator";

/// Shows a document's scene, and turns the mouse and the keys into navigation and edits.
class Canvas : public QWidget {
    Q_OBJECT
public:
    explicit Canvas(Document& document, QWidget* parent = nullptr);

    Document& document() const { return document_; }

    QPointF toDiagram(QPointF point) const { return origin_ + point / scale_; }
    QPointF toWidget(QPointF point) const { return (point - origin_) * scale_; }
    QRectF visibleRect() const { return {origin_, QSizeF(size()) / scale_}; }

    void panBy(QPointF pixels);
    void centreOn(QPointF point);
    /// Around the middle, unless a point of the widget is given.
    void zoomBy(double factor, std::optional<QPointF> around = std::nullopt);
    void zoomToFit();
    void resetZoom() { zoomBy(1 / scale_); }

    /// What the overlays add to the scene.
    const Marks& marks();
    /// Of the edges in the last frame.
    const std::set<Kind>& kindsInView() const { return kindsInView_; }

signals:
    void kindsInViewChanged();
    /// Another part of the diagram is on show, or has other marks.
    void viewChanged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void showNewScene();
    void showStart();
    void showSelection();
    void showBox(BoxId box);
    void keepInPlace(const Scene& before);
    void keepInReach();
    void paintScene(QPainter& painter, const QRectF& part);
    void paintGliding(QPainter& painter);
    void invalidateMarks();
    void updateView();
    void hover(ValueId value);
    Hit hitUnder(QPointF point) const;

    Document& document_;
    /// As last shown.
    std::shared_ptr<const Scene> scene_;
    std::optional<Marks> marks_;
    TextCache texts_;
    QPointF origin_;
    double scale_ = 1;
    /// Until the user moves the view, it follows the widget's size.
    bool isUntouched_ = true;
    ValueId hovered_;
    std::set<Kind> kindsInView_;
    /// Of its corner in the window, at the last change of size.
    QPoint corner_;
    QVariantAnimation flash_;
    QVariantAnimation glide_;
    std::optional<QPointF> pressedAt_;
    std::unique_ptr<Tool> tool_;
};

} // namespace fixpoint

#pragma once

#include "core/layout/box_text.h"
#include "widgets/canvas/geometry.h"
#include "widgets/canvas/marks.h"
#include "widgets/canvas/occupancy.h"
#include "widgets/canvas/text_cache.h"

class QPainter;
class QPen;

namespace fixpoint {

/// What the pointer and the clock add to a picture.
struct Liveliness {
    ValueId hovered;
    /// From 1, just after an edit, down to 0.
    double flash = 0;
};

/// Paints a document's scene at its current step, in the diagram's coordinates.
class ScenePainter {
public:
    ScenePainter(QPainter& painter, const Document& document, const Marks& marks, TextCache& texts,
                 Liveliness liveliness = {});

    /// With less detail at a smaller scale.
    void paint(const QRectF& visible, double scale);
    /// Where the boxes and all that has words beside them have gone.
    std::span<const QRectF> places() const { return occupancy_.taken(); }
    /// Of the edges that were in view.
    const std::set<Kind>& kinds() const { return kinds_; }

    // For the painters of overlays

    /// Beside the box, where there is room. The count stands before the text, unless it is a node's
    /// 1; a count of 0 adds none.
    void addBadge(BoxId id, std::uint32_t count, const char* text, const QColor& colour);
    void addBadge(BoxId id, const QString& text, const QColor& colour);
    /// Out of the box's free side, to the row of a constant or the producer of another value.
    void addArrow(BoxId from, ValueId value, const QString& text, const QPen& pen);
    QPainter& painter() const { return painter_; }

private:
    /// A value at the current step.
    struct State {
        SlotId slot;
        /// Nothing where inference has not reached it.
        std::optional<Kind> kind;
        /// The change that has just happened to it.
        const Event* change = nullptr;
        bool isDimmed = false;
    };

    State stateOf(ValueId value) const;
    bool isSelected(ValueId value) const;
    bool isBehindError(NodeId node) const;
    void paintOverview(const Diagram::Slice& slice, double scale);
    void paintFrame(const Frame& frame, const QRectF& visible);
    void paintFrameTitle(const Frame& frame, const QRectF& visible);
    void paintEdge(const Edge& edge, const QRectF& reach, const QRectF& visible);
    void paintBox(BoxId id);
    void paintTerminal(const Box& box, const BoxText& text);
    void paintCard(const Box& box, const BoxText& text, const BoxMarks& marks);
    void paintRow(const QRectF& rect, const BoxText::Row& row);
    void paintLabel(const Port& port);
    void noteBeside(const Port& port, const QRectF& label);
    QRectF pillFor(const QString& text) const;
    void paintNote(const QRectF& beside, const Note& note);
    void paintPill(const QRectF& rect, const QString& text, const QColor& colour);
    void paintRounded(const QRectF& rect, double radius, const QColor& fill, const QPen& outline);
    double widthOf(const QString& text) const;
    void paintText(const QRectF& rect, Qt::Alignment alignment, const QString& text,
                   const QColor& colour);

    QPainter& painter_;
    const Document& document_;
    const Scene& scene_;
    const Diagram& diagram_;
    const Marks& marks_;
    TextCache& texts_;
    Liveliness liveliness_;
    bool showsText_ = true;
    Occupancy occupancy_;
    /// Each with the label or the row that it belongs to. They wait until all labels have their
    /// places.
    std::vector<std::pair<QRectF, Note>> notes_;
    std::set<Kind> kinds_;
};

} // namespace fixpoint

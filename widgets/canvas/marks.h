#pragma once

#include "widgets/document/document.h"

#include <QColor>

namespace fixpoint {

class ScenePainter;

/// A colour of 0 leaves the box as it is.
struct BoxMarks {
    QRgb halo = 0;
    /// Of its title, in place of the operator's colour.
    QRgb fill = 0;
    /// The same, where the zoom leaves only a rectangle of it.
    QRgb distantFill = 0;
    /// Such a box is never dimmed, and shows in the minimap and at any zoom.
    bool hasError = false;
    bool isSelected = false;
    /// The edges of lit values are lit where they lead to such a box.
    bool isLit = false;
    /// A transform has removed its node.
    bool isGone = false;
};

/// Words beside a value's label. Without any, it is none.
struct Note {
    QString text;
    QColor colour;
};

/// What the selection and the overlays add to the picture. It is gathered whenever one of them
/// changes, so that painting needs no search.
struct Marks {
    explicit Marks(const Document& document);

    /// The marks of no box go nowhere.
    BoxMarks& at(BoxId box) { return box ? boxes[box.index] : boxes.back(); }

    std::vector<BoxMarks> boxes;
    std::unordered_set<ValueId> litValues;
    /// The boxes with an error.
    std::vector<BoxId> failed;
    std::unordered_map<ValueId, std::vector<Note>> notes;
    /// For notes that any value may have. Each is called for the labels in view.
    std::vector<std::function<Note(const Port&)>> noters;
    /// In a replay: the former types of the values that the edit has not reached yet, or just has.
    std::unordered_map<ValueId, const Type*> unreached;
    std::unordered_map<ValueId, const Type*> justReached;
    /// Each is called for the boxes in view, to add badges or to paint freely.
    std::vector<std::function<void(ScenePainter&, BoxId)>> painters;
};

/// The box that shows a value: where it starts, or for a constant, the first that reads it.
BoxId boxShowing(const Scene& scene, ValueId value);

} // namespace fixpoint

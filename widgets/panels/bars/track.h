#pragma once

class QWidget;

namespace fixpoint {

class Document;

/// The timeline's slider: a bar for how much each iteration or round changed, and a mark for each
/// step that tells something.
QWidget* newTrack(Document& document);

} // namespace fixpoint

#pragma once

class QWidget;

namespace fixpoint {

/// Lets the up and down keys in a search field move through the list of its results.
void steerListFrom(QWidget* field, QWidget* list);

} // namespace fixpoint

#pragma once

#include "widgets/document/document.h"

#include <QWidget>

// Each changes what the document's Verifier runs with.

namespace fixpoint {

void askForInputs(QWidget* parent, Document& document);
void askForRuntime(QWidget* parent, Document& document);
/// `chosen` is called with the file's name.
void askForArrays(QWidget* parent, Document& document,
                  const std::function<void(const QString&)>& chosen);

} // namespace fixpoint

#pragma once

#include "widgets/common/form.h"
#include "widgets/document/document.h"

// The inspector's pages. Each fills a form from the document's current scene.

namespace fixpoint {

void addModelPage(Form& form, Document& document);
void addNodePage(Form& form, Document& document, NodeId node);
void addValuePage(Form& form, Document& document, ValueId value);
/// For a module, or several nodes and values.
void addGroupPage(Form& form, Document& document);

// Parts that several pages share

/// The type and kind at the current step.
QString typeAtStep(const Document& document, ValueId value);
void addProblems(Form& form, Document& document, NodeId node, ValueId value);
/// Buttons for each dimension, the element type and the kind.
void addWhy(Form& form, Document& document, ValueId value);
/// What the last run has of a value, with buttons to watch and to change it.
void addNumbers(Form& form, Document& document, ValueId value);
void addAttributes(Form& form, Document& document, NodeId node);
/// A field for a small tensor's elements or, for a large one, its type.
void addTensorField(Form& form, const QString& label, const Tensor& tensor,
                    const std::function<Result<>(Tensor)>& commit,
                    const std::vector<Form::Button>& buttons = {});
/// Statistics, a histogram, a table of the elements, and buttons to load and save.
void addTensorDetails(Form& form, Document& document, const Tensor& stored,
                      const std::function<Result<>(Tensor)>& store);

} // namespace fixpoint

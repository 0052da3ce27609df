#pragma once

namespace fixpoint {

class Document;

/// Puts the selected nodes on the clipboard: whole for Fixpoint, and as ONNX text for others.
void copySelection(Document& document);
void paste(Document& document);

} // namespace fixpoint

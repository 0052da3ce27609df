#pragma once

#include <QPointer>
#include <QScrollArea>

namespace fixpoint {

class Document;

/// A field for each named size of the model. A number is tried at once, and changes no file.
class SizeBar : public QScrollArea {
public:
    SizeBar();

    /// Follows the document's scene; null clears it.
    void showSizesOf(Document* document);

private:
    QWidget* fieldFor(const std::string& name);

    QPointer<Document> document_;
    std::vector<std::string> names_;
};

} // namespace fixpoint

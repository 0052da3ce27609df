#pragma once

#include <QScrollArea>
#include <QTimer>

namespace fixpoint {

class Document;

/// Shows and edits whatever is selected, or else the model.
class Inspector : public QScrollArea {
public:
    explicit Inspector(Document& document, QWidget* parent = nullptr);

private:
    void rebuild();

    Document& document_;
    QTimer soon_;
    bool hasNewSubject_ = true;
};

} // namespace fixpoint

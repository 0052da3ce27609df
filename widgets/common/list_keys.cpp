#include "widgets/common/list_keys.h"

#include <QApplication>
#include <QKeyEvent>
#include <QWidget>

namespace fixpoint {
namespace {

class KeyForwarder final : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        const int key =
            event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
        return (key == Qt::Key_Up || key == Qt::Key_Down) &&
               QApplication::sendEvent(parent(), event);
    }
};

} // namespace

void steerListFrom(QWidget* field, QWidget* list)
{
    field->installEventFilter(new KeyForwarder(list));
}

} // namespace fixpoint

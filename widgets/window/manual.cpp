#include "widgets/window/manual.h"

#include "widgets/common/icons.h"

#include <QMainWindow>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QToolBar>

namespace fixpoint {
namespace {

class ManualPages final : public QTextBrowser {
public:
    ManualPages()
    {
        setObjectName("Manual");
        setFrameShape(NoFrame);
        setOpenExternalLinks(true);
        document()->setDocumentMargin(24);
        connect(this, &QTextBrowser::sourceChanged, this,
                [this](const QUrl& page) { goToHeading(page.fragment()); });
    }

    QVariant loadResource(int type, const QUrl& name) override
    {
        constexpr int widestPicture = 820;
        QVariant resource = QTextBrowser::loadResource(type, name);
        if (type != QTextDocument::ImageResource)
            return resource;
        const QImage picture = QImage::fromData(resource.toByteArray());
        return picture.width() > widestPicture
                   ? picture.scaledToWidth(widestPicture, Qt::SmoothTransformation)
                   : picture;
    }

private:
    /// Qt's reader of Markdown gives headings no anchors.
    void goToHeading(const QString& anchor)
    {
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            if (block.blockFormat().headingLevel() > 0 &&
                block.text().toLower().replace(' ', '-') == anchor)
                return verticalScrollBar()->setValue(verticalScrollBar()->value() +
                                                     cursorRect(QTextCursor(block)).top());
        }
    }
};

} // namespace

void showManual(QWidget* parent)
{
    auto* window = new QMainWindow(parent, Qt::Window);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->setWindowTitle("Fixpoint's manual");
    window->setContextMenuPolicy(Qt::NoContextMenu);
    auto* pages = new ManualPages;
    window->setCentralWidget(pages);

    QToolBar* bar = window->addToolBar("Pages");
    bar->setMovable(false);
    bar->setIconSize({16, 16});
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->addAction(icon("arrow-left"), "Back", pages, &QTextBrowser::backward);
    bar->addAction(icon("book"), "Contents", pages,
                   [pages] { pages->setSource(QUrl("qrc:/manual/README.md")); });

    pages->setSource(QUrl("qrc:/manual/docs/window.md"));
    window->resize(900, 700);
    window->show();
}

} // namespace fixpoint

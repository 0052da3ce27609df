#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/panels/panel.h"

#include <QScrollBar>
#include <QTimer>
#include <QTreeWidget>

namespace fixpoint {
namespace {

/// An entry that acts when it is chosen, and gets its children when it is first opened.
class Entry : public QTreeWidgetItem {
public:
    Entry(QTreeWidgetItem* parent, const QString& text, std::function<void()> action,
          std::function<void(Entry*)> fill = {})
        : QTreeWidgetItem(parent, {text}), action_(std::move(action)), fill_(std::move(fill))
    {
        setToolTip(0, asToolTip(text));
        setChildIndicatorPolicy(fill_ ? ShowIndicator : DontShowIndicator);
    }

    void choose() const
    {
        if (const auto action = action_)
            action();
    }

    void open()
    {
        if (fill_)
            std::exchange(fill_, {})(this);
    }

    QString path() const
    {
        return (parent() ? static_cast<Entry*>(parent())->path() : QString()) + '\n' + text(0);
    }

private:
    std::function<void()> action_;
    std::function<void(Entry*)> fill_;
};

class OutlinePanel final : public Panel {
public:
    explicit OutlinePanel(Document& document) : Panel(document), tree_(new QTreeWidget)
    {
        tree_->setObjectName("Outline");
        tree_->setAccessibleName("Outline");
        tree_->setHeaderHidden(true);
        tree_->setUniformRowHeights(true);
        tree_->setIndentation(13);
        tree_->setFrameShape(QFrame::NoFrame);
        tree_->setTextElideMode(Qt::ElideMiddle);
        setContent(tree_);
        connect(&document, &Document::sceneChanged, this, &OutlinePanel::invalidate);
        const auto choose = [this](QTreeWidgetItem* item) {
            if (isCurrent())
                static_cast<Entry*>(item)->choose();
        };
        connect(tree_, &QTreeWidget::itemClicked, this, choose);
        connect(tree_, &QTreeWidget::itemActivated, this, choose);
        connect(tree_, &QTreeWidget::itemCollapsed, this, [this](QTreeWidgetItem* item) {
            opened_.remove(static_cast<Entry*>(item)->path());
        });
        connect(tree_, &QTreeWidget::itemExpanded, this, [this](QTreeWidgetItem* item) {
            static_cast<Entry*>(item)->open();
            opened_.insert(static_cast<Entry*>(item)->path());
            reopen(item);
        });
    }

    /// Not at once: a thousand layers take longer than the canvas, which goes first.
    void refresh() override { QTimer::singleShot(0, this, &OutlinePanel::rebuild); }

private:
    bool isCurrent() const { return listed_ && listed_->diagram == scene().diagram; }

    void rebuild()
    {
        const bool isFirst = !listed_;
        const bool isSame = isCurrent();
        listed_ = document().scene();
        if (isSame)
            return;
        const int scrolled = tree_->verticalScrollBar()->value();
        tree_->clear();
        QTreeWidgetItem* root = tree_->invisibleRootItem();
        new Entry(root, "Inputs", {}, [this](Entry* entry) { addPorts(entry, &Graph::inputs); });
        new Entry(root, "Outputs", {}, [this](Entry* entry) { addPorts(entry, &Graph::outputs); });
        if (!listed_->model().functions->empty())
            new Entry(root, "Functions", {}, [this](Entry* entry) { addFunctions(entry); });
        addContents(root, ModuleTree::root);
        for (int child = 2; isFirst && root->childCount() < 8 && child < root->childCount();
             ++child)
            opened_.insert(static_cast<Entry*>(root->child(child))->path());
        reopen(root);
        tree_->verticalScrollBar()->setValue(scrolled);
    }

    void reopen(QTreeWidgetItem* parent)
    {
        for (int child = 0; child < parent->childCount(); ++child) {
            if (parent->child(child)->childIndicatorPolicy() == Entry::ShowIndicator &&
                opened_.contains(static_cast<Entry*>(parent->child(child))->path()))
                parent->child(child)->setExpanded(true);
        }
    }

    void addPorts(Entry* parent, Shared<std::vector<Declaration>> Graph::* list)
    {
        for (const Declaration& port : *(listed_->model().graphs[listed_->diagram->graph].*list)) {
            if (list == &Graph::outputs || !listed_->index().initializerOf(port.value))
                new Entry(parent, shown(listed_->model().values[port.value].name),
                          [this, value = port.value] { document().navigator().reveal(value); });
        }
    }

    void addFunctions(Entry* parent)
    {
        for (const Function& function : *listed_->model().functions)
            new Entry(parent, shown(function.name),
                      [this, body = function.body] { document().navigator().enterFunction(body); });
    }

    /// Modules and the nodes between them, in order. Find reaches what a long list leaves out.
    void addContents(QTreeWidgetItem* parent, ModuleId id)
    {
        constexpr int mostEntries = 1000;
        const ModuleTree& tree = *listed_->diagram->modules;
        auto child = tree[id].children.begin();
        for (std::uint32_t position = tree[id].first; position < tree[id].last; ++position) {
            if (parent->childCount() == mostEntries) {
                new Entry(parent, QString("and %1 more nodes").arg(tree[id].last - position), {});
                return;
            }
            if (child != tree[id].children.end() && tree[*child].first == position) {
                const ModuleId module = *child++;
                new Entry(
                    parent, shown(tree[module].name),
                    [this, module] { document().navigator().revealModule(module); },
                    [this, module](Entry* entry) { addContents(entry, module); });
                position = tree[module].last - 1;
            } else {
                const NodeId node = tree.nodes()[position];
                const std::string& name = listed_->model().nameOf(node);
                const std::string& opType = listed_->model().nodes[node].opType;
                const std::string own = name.substr(name.rfind('/') + 1);
                new Entry(parent, shown(own.contains(opType) ? own : opType + " " + own),
                          [this, node] { document().navigator().reveal(node); });
            }
        }
    }

    QTreeWidget* tree_;
    std::shared_ptr<const Scene> listed_;
    QSet<QString> opened_;
};

} // namespace

Panel* newOutlinePanel(Document& document)
{
    return new OutlinePanel(document);
}

} // namespace fixpoint

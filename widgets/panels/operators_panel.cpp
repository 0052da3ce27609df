#include "core/edit/draft.h"
#include "core/edit/wiring_edits.h"
#include "core/ops/onnx_schemas.h"
#include "core/support/text.h"
#include "widgets/canvas/canvas.h"
#include "widgets/common/documentation.h"
#include "widgets/common/list_keys.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/panels/panel.h"

#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QSplitter>
#include <QTextEdit>

#include <ranges>

namespace fixpoint {
namespace {

const OperatorName& operatorAt(const QListWidgetItem* item)
{
    return builtInOperators().names()[item->data(Qt::UserRole).toULongLong()];
}

class OperatorList final : public QListWidget {
protected:
    QMimeData* mimeData(const QList<QListWidgetItem*>& items) const override
    {
        auto* data = new QMimeData;
        data->setData(operatorMimeType,
                      QByteArray::fromStdString(fmt::format("{}\n{}", operatorAt(items[0]).domain,
                                                            operatorAt(items[0]).name)));
        return data;
    }
};

/// The operators of the model's opset, to drag onto the canvas or add after the selection.
class OperatorsPanel final : public Panel {
public:
    explicit OperatorsPanel(Document& document)
        : Panel(document), filter_(new QLineEdit), list_(new OperatorList), help_(new QTextEdit)
    {
        filter_->setObjectName("Operator filter");
        filter_->setAccessibleName("Operator filter");
        filter_->setPlaceholderText("Filter");
        filter_->setClearButtonEnabled(true);
        setFocusProxy(filter_);
        addControl(filter_, 1);
        list_->setObjectName("Operators");
        list_->setAccessibleName("Operators");
        list_->setDragDropMode(QAbstractItemView::DragOnly);
        list_->setFrameShape(QFrame::NoFrame);
        list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        list_->setToolTip("Drag one onto an edge, or press Enter to add it after the selection");
        help_->setReadOnly(true);
        help_->setAccessibleName("Documentation");
        help_->setFrameShape(QFrame::NoFrame);
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(list_);
        splitter->addWidget(help_);
        setContent(splitter);
        steerListFrom(filter_, list_);
        connect(&document, &Document::sceneChanged, this, &OperatorsPanel::invalidate);
        connect(filter_, &QLineEdit::textChanged, this, &OperatorsPanel::fill);
        connect(filter_, &QLineEdit::returnPressed, this, [this] { add(list_->currentItem()); });
        connect(list_, &QListWidget::itemActivated, this, &OperatorsPanel::add);
        connect(list_, &QListWidget::currentItemChanged, this, &OperatorsPanel::explain);
    }

    void refresh() override
    {
        if (std::exchange(opset_, defaultOpset(scene().model(), scene().viewpoint.graph())) !=
            opset_)
            fill();
    }

private:
    void fill()
    {
        const QString wanted = filter_->text().trimmed();
        std::multimap<int, QListWidgetItem*> byRank;
        for (const auto [position, entry] : builtInOperators().names() | std::views::enumerate) {
            const QString name = shown(entry.name);
            const auto versions = versionsOf(entry.domain, entry.name);
            const bool hasInitials = shown(initialsOf(entry.name)) == wanted.toUpper();
            if ((!name.contains(wanted, Qt::CaseInsensitive) && !hasInitials) ||
                (entry.domain.empty() && (versions.empty() || versions[0].since > opset_)))
                continue;
            auto* item = new QListWidgetItem(
                entry.domain.empty() ? name : name + "  (" + shown(entry.domain) + ")");
            item->setData(Qt::UserRole, static_cast<qulonglong>(position));
            byRank.emplace((hasInitials && !wanted.isEmpty()) ||
                                   name.startsWith(wanted, Qt::CaseInsensitive)
                               ? 0
                               : 1,
                           item);
        }
        list_->clear();
        for (const auto& [rank, item] : byRank)
            list_->addItem(item);
        list_->setCurrentRow(0);
    }

    void explain(const QListWidgetItem* item)
    {
        const Operator* op =
            item ? builtInOperators().find(operatorAt(item).domain, operatorAt(item).name, opset_)
                 : nullptr;
        help_->setHtml(op ? documentationOf(*op) : QString());
    }

    void add(const QListWidgetItem* item)
    {
        if (!item)
            return;
        const ValueId value = document().navigator().selectedValue();
        const std::string opType(operatorAt(item).name);
        const std::string domain(operatorAt(item).domain);
        const GraphId graph = scene().viewpoint.graph();
        // An output keeps its meaning, so the new node only reads it.
        if (value && scene().index().definition(value).isOutput)
            return document().applyOrReport(
                {AddNode{.opType = opType, .domain = domain, .inputs = {value}, .graph = graph}});
        document().applyOrReport(
            {value ? Edit(InsertNode{
                         .value = value, .opType = opType, .domain = domain, .graph = graph})
                   : AddNode{.opType = opType, .domain = domain, .graph = graph}});
    }

    QLineEdit* filter_;
    QListWidget* list_;
    QTextEdit* help_;
    int opset_ = 0;
};

} // namespace

Panel* newOperatorsPanel(Document& document)
{
    return new OperatorsPanel(document);
}

} // namespace fixpoint

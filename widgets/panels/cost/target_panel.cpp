#include "core/transform/decoder/decoder_ports.h"
#include "core/transform/decoder/fix_cache.h"
#include "core/transform/own_operators.h"
#include "core/transform/target/adapt.h"
#include "widgets/common/grouped_rows_view.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/costing.h"
#include "widgets/panels/cost/target_editor.h"
#include "widgets/panels/panel.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QToolButton>

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

class TargetPanel final : public Panel {
public:
    explicit TargetPanel(Document& document)
        : Panel(document), checker_(refreshWith<TargetChecker>())
    {
        choice_->setObjectName("Target");
        choice_->setAccessibleName("Target");
        choice_->addItem("No target");
        for (const std::string& name : builtInTargets())
            choice_->addItem(shown(name), shown(name));
        connect(choice_, &QComboBox::currentIndexChanged, this, [this] {
            this->document().report(
                checker_.choose(choice_->currentData().toString().toStdString()));
        });
        addControl(choice_);
        addButton("From a file…", [this] { askForTarget(); });
        addButton("Edit…", [this] {
            editTarget(this, checker_.chosen(), [this](const QString& path) { chooseFile(path); });
        });
        adapt_ = addButton("Adapt to the target", [this] {
            this->document().startPreview(
                {Adapt{.target = checker_.chosen(), .sizes = this->document().options().bindings}});
        });
        fixCache_ = addButton("Fix the cache's length…", [this] {
            emit this->document().commandWanted(shown(FixCache::info.name));
        });
        fixCache_->setToolTip(shown(FixCache::info.purpose));
        addButton("Load your own operators…", [this] { askForOperators(); });
        standing_->setObjectName("Target standing");
        standing_->setWordWrap(true);
        addControl(standing_, 1);
        setContent(rows_);
    }

    void refresh() override
    {
        const auto found = checker_.result();
        adapt_->setEnabled(found && !found->empty());
        const Target* target = checker_.target();
        fixCache_->setVisible(target && target->needsStaticSizes &&
                              hasGrowingCache(*scene().analysis));
        standing_->setText(target ? shown(fmt::format("{} {}", standingOf(*target),
                                                      fmt::join(target->remarks, " ")))
                                  : QString());
        rows_->setEmptyText(found ? "The target's list covers every node."
                                  : "Choose a target, to see what it cannot run.");
        list(found ? likeViolationsIn(*found) : std::vector<LikeViolations>());
    }

private:
    void list(std::vector<LikeViolations> groups)
    {
        using Place = GroupedRowsView::Place;
        groups_ = std::move(groups);
        std::vector<std::size_t> sizes;
        for (const LikeViolations& group : groups_)
            sizes.push_back(group.members.size());
        rows_->setGroups(
            std::move(sizes),
            [this](Place place) {
                const LikeViolations& group = groups_[place.group];
                return Row{{shown(place.member ? group.members[*place.member].text : group.text)}};
            },
            [this](Place place) {
                if (const NodeId node = groups_[place.group].members[place.member.value_or(0)].node)
                    document().navigator().reveal(node);
            });
    }

    void askForTarget()
    {
        const QString path =
            QFileDialog::getOpenFileName(this, "A target", {}, "Targets (*.txt);;All files (*)");
        if (!path.isEmpty())
            chooseFile(path);
    }

    void chooseFile(const QString& path)
    {
        const Result<Target> target = loadTarget(path.toStdString());
        if (!target)
            return document().report(std::unexpected(target.error()));
        if (choice_->findData(path) < 0)
            choice_->addItem(QFileInfo(path).fileName(), path);
        if (choice_->currentData() == path)
            document().report(checker_.choose(path.toStdString()));
        choice_->setCurrentIndex(choice_->findData(path));
    }

    void askForOperators()
    {
        const QString path = QFileDialog::getOpenFileName(
            this, "Your own operators", {}, "Declarations or functions (*.txt *.onnx *.onnxtxt)");
        if (holdsFunctions(toPath(path)))
            document().startPreview({AddFunctions{.file = path.toStdString()}});
        else if (!path.isEmpty())
            document().report(loadDeclaredOperators(document().options().operators, toPath(path))
                                  .transform([this](const Registry& operators) {
                                      document().setOperators(operators);
                                  }));
    }

    TargetChecker& checker_;
    QComboBox* choice_ = new QComboBox;
    QToolButton* adapt_ = nullptr;
    QToolButton* fixCache_ = nullptr;
    QLabel* standing_ = plainLabel({});
    GroupedRowsView* rows_ = new GroupedRowsView("Unsupported", {{}});
    std::vector<LikeViolations> groups_;
};

} // namespace

Panel* newTargetPanel(Document& document)
{
    return new TargetPanel(document);
}

} // namespace fixpoint

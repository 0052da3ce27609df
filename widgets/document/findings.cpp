#include "widgets/document/findings.h"

#include "widgets/document/document.h"

namespace fixpoint {
namespace {

SizeReport reportOn(const Analysis& analysis, const std::stop_token& stop)
{
    const InferenceOptions& options = analysis.options();
    std::optional<TypedGraph> unbound;
    if (!options.bindings.empty())
        unbound = Inferencer().types(
            analysis.model(),
            {.facts = options.facts, .staleBeforeEdits = options.staleBeforeEdits}, stop);
    const TypedGraph& types = unbound ? *unbound : static_cast<const TypedGraph&>(analysis);
    SizeReport report;
    for (Requirement& requirement : requirementsOf(types)) {
        std::vector<NodeId> nodes;
        for (const SiteId site : requirement.sites)
            nodes.push_back(types.nodeIdAt(site));
        report.requirements.push_back({std::move(requirement), std::move(nodes)});
    }
    for (const auto& [name, size] : analysis.hasErrors() ? options.bindings : Bindings{}) {
        if (const NearestSizes nearest = nearestSizes(types, options.bindings, name); !nearest.fits)
            report.refused.emplace(name, nearest);
    }
    return report;
}

} // namespace

Findings::Findings(Document& document)
    : document_(document),
      diagnosisJob_(document.addJob()),
      sizeJob_(document.addJob()),
      diffJob_(document.addJob()),
      verifyJob_(document.addJob()),
      verifyOptions_{.against = document.history().opened()}
{
    // A fix holds ids of one snapshot, so it goes before the next scene is there.
    connect(&document, &Document::historyChanged, this, [this] {
        diagnosisJob_.cancel();
        if (document_.preview())
            return;
        diagnosis_.reset();
        emit diagnosisChanged();
    });
}

void Findings::light(std::span<const SlotId> path)
{
    for (const SlotId slot : path)
        lit_.insert(document_.scene()->analysis->valueAt(slot));
    emit marksChanged();
}

void Findings::ask(std::optional<Question> question)
{
    answer(question);
    if (question_)
        emit asked();
}

void Findings::answer(std::optional<Question> question)
{
    const Scene& scene = *document_.scene();
    const SlotId slot = question ? scene.slotOf(question->value) : SlotId{};
    question_ = slot ? question : std::nullopt;
    if (!slot)
        explanation_ = {};
    else if (question->subject == Question::Subject::Size)
        explanation_ = whySize(*scene.analysis, slot, question->axis);
    else if (question->subject == Question::Subject::Kind)
        explanation_ = whyKind(*scene.analysis, slot);
    else
        explanation_ = whyElementType(*scene.analysis, slot);
    lit_.clear();
    light(explanation_.path);
    emit explanationChanged();
}

void Findings::diagnose(std::size_t problem)
{
    const auto analysis = document_.scene()->analysis;
    if (document_.preview() || problem_ == problem)
        return;
    problem_ = problem;
    diagnosis_.reset();
    diagnosisJob_.start(
        "Looking for fixes",
        [analysis, problem](const std::stop_token& stop) {
            return fixpoint::diagnose(*analysis, analysis->problems()[problem], stop);
        },
        [this](Diagnosis diagnosis) {
            diagnosis_ = std::move(diagnosis);
            if (!question_ && !diagnosis_->suspects.empty())
                lightPathOf(diagnosis_->suspects.front());
            emit diagnosisChanged();
        });
    emit diagnosisChanged();
}

void Findings::lightPathOf(const Suspect& suspect)
{
    lit_.clear();
    light(document_.preview() ? std::span<const SlotId>() : suspect.path);
}

void Findings::updateSizeReport()
{
    sizeJob_.start(
        "Merging requirements",
        [analysis = document_.scene()->analysis](const std::stop_token& stop) {
            return reportOn(*analysis, stop);
        },
        [this](SizeReport report) {
            sizeReport_ = std::move(report);
            emit sizeReportChanged();
        });
}

void Findings::compareWith(std::optional<Model> other, const QString& title)
{
    other_ = std::move(other);
    otherTitle_ = title;
    updateDifferences();
}

QString Findings::comparisonTitle() const
{
    return document_.preview() ? "the model before the preview" : other_ ? otherTitle_ : QString();
}

void Findings::updateDifferences()
{
    const auto show = [this](std::vector<Difference> differences) {
        differences_ = std::move(differences);
        differingNodes_.clear();
        for (const Difference& difference : differences_) {
            if (difference.node && difference.what != Difference::What::Type)
                differingNodes_.emplace(difference.node, difference.what);
        }
        emit differencesChanged();
        emit marksChanged();
    };
    const std::optional<Model> other = document_.preview() ? document_.history().current() : other_;
    diffJob_.cancel();
    if (other) {
        diffJob_.start(
            "Comparing",
            [other, analysis = document_.scene()->analysis](const std::stop_token& stop) {
                return diff(Inferencer().types(*other, analysis->options(), stop), *analysis);
            },
            show);
    }
    show({});
}

std::optional<Difference::What> Findings::differenceAt(NodeId node) const
{
    const auto found = differingNodes_.find(node);
    return found == differingNodes_.end() ? std::nullopt : std::optional(found->second);
}

void Findings::verify()
{
    VerifyOptions options = verifyOptions_;
    options.bindings = document_.options().bindings;
    verifyJob_.start(
        "Running the model",
        [options, opened = document_.history().opened(),
         stale = document_.options().staleBeforeEdits,
         model = document_.scene()->model()](const std::stop_token& stop) {
            return fixpoint::verify(readyToSave(opened, model, stale), options, stop);
        },
        [this](Result<Verification> verification) {
            verification_ = std::move(verification);
            emit verificationChanged();
        });
}

const ObservedValue* Findings::observed(ValueId value) const
{
    if (!verification_ || !*verification_)
        return nullptr;
    const std::vector<ObservedValue>& values = (*verification_)->values;
    const auto found = std::ranges::find(values, value, &ObservedValue::value);
    return found == values.end() ? nullptr : &*found;
}

void Findings::setMarksReadBacks(bool marks)
{
    marksReadBacks_ = marks;
    emit marksChanged();
}

void Findings::follow(const Scene* last)
{
    const Scene& scene = *document_.scene();
    if (last && last->analysis == scene.analysis)
        return;
    if (!document_.preview())
        diagnosis_.reset();
    answer(question_);
    updateSizeReport();
    updateDifferences();
    if (last && !last->model().sharesWith(scene.model())) {
        verifyJob_.cancel();
        verification_.reset();
    }
    diagnosisJob_.cancel();
    problem_.reset();
    if (document_.preview())
        return;
    const auto problems = scene.analysis->problems();
    const auto worst = std::ranges::min_element(problems, {}, &Problem::severity);
    if (worst != problems.end())
        diagnose(static_cast<std::size_t>(worst - problems.begin()));
}

} // namespace fixpoint

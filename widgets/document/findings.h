#pragma once

#include "core/diff/diff.h"
#include "core/explain/why.h"
#include "core/infer/sizes/requirements.h"
#include "core/repair/diagnosis.h"
#include "core/run/verify.h"
#include "widgets/common/job.h"
#include "widgets/document/scene.h"

namespace fixpoint {

class Document;

/// What a "why" is about.
struct Question {
    enum class Subject { Size, ElementType, Kind };

    ValueId value;
    Subject subject = Subject::Size;
    std::size_t axis = 0;
};

/// What the model asks of its input sizes, whichever ones are being tried.
struct SizeReport {
    struct Entry {
        Requirement requirement;
        std::vector<NodeId> nodes;
    };

    std::vector<Entry> requirements;
    /// For each tried size that is refused.
    std::map<std::string, NearestSizes> refused;
};

/// What is worked out about a document's scene after it is on show, each part in its own time.
class Findings : public QObject {
    Q_OBJECT

public:
    explicit Findings(Document& document);

    void ask(std::optional<Question> question);
    const std::optional<Question>& question() const { return question_; }
    const Explanation& explanation() const { return explanation_; }
    /// The path of the explanation, or else those of the suspects.
    const std::unordered_set<ValueId>& litValues() const { return lit_; }

    /// By its position among the scene's problems.
    void diagnose(std::size_t problem);
    std::optional<std::size_t> diagnosedProblem() const { return problem_; }
    /// Nothing while the search runs. It stays while one of its fixes is previewed.
    const std::optional<Diagnosis>& diagnosis() const { return diagnosis_; }
    void lightPathOf(const Suspect& suspect);

    const SizeReport& sizeReport() const { return sizeReport_; }

    /// Nothing ends the comparison. A preview is always compared with the model before it.
    void compareWith(std::optional<Model> other, const QString& title = {});
    /// Empty where there is no comparison.
    QString comparisonTitle() const;
    const std::vector<Difference>& differences() const { return differences_; }
    std::optional<Difference::What> differenceAt(NodeId node) const;

    /// It holds for the model as it is now; an edit clears it.
    void verify();
    VerifyOptions& verifyOptions() { return verifyOptions_; }
    const std::optional<Result<Verification>>& verification() const { return verification_; }
    const ObservedValue* observed(ValueId value) const;

    bool marksReadBacks() const { return marksReadBacks_; }
    void setMarksReadBacks(bool marks);

    /// For the document, as each new scene arrives.
    void follow(const Scene* last);

signals:
    /// The user has asked a new question.
    void asked();
    void explanationChanged();
    void diagnosisChanged();
    void sizeReportChanged();
    void differencesChanged();
    void verificationChanged();
    /// Any of what the canvas marks.
    void marksChanged();

private:
    void answer(std::optional<Question> question);
    void light(std::span<const SlotId> path);
    void updateSizeReport();
    void updateDifferences();

    Document& document_;
    Job& diagnosisJob_;
    Job& sizeJob_;
    Job& diffJob_;
    Job& verifyJob_;
    std::optional<Question> question_;
    Explanation explanation_;
    std::unordered_set<ValueId> lit_;
    std::optional<std::size_t> problem_;
    std::optional<Diagnosis> diagnosis_;
    SizeReport sizeReport_;
    std::optional<Model> other_;
    QString otherTitle_;
    std::vector<Difference> differences_;
    std::unordered_map<NodeId, Difference::What> differingNodes_;
    VerifyOptions verifyOptions_;
    std::optional<Result<Verification>> verification_;
    bool marksReadBacks_ = false;
};

} // namespace fixpoint

#pragma once

#include "core/analysis/numbers/verify.h"
#include "core/infer/analysis.h"
#include "core/repair/repair.h"
#include "core/report/answer_report.h"
#include "core/script/history.h"
#include "fixpoint/fixpoint.h"

#include <mutex>

namespace fixpoint::api {

/// A model and how it came about.
struct Snapshot {
    fixpoint::Model model;
    /// Of the file that was opened, for messages.
    std::string path;
    Context context;
    InferenceOptions options;
    /// The edits or the repair that made it.
    std::variant<std::monostate, Revision, Repair> change;
    /// On the inputs of the runs that this change took.
    std::vector<std::string> inputNotes;
    std::shared_ptr<KeptAnswers> answers;
};

struct Model::State : Snapshot {
    explicit State(Snapshot snapshot) : Snapshot(std::move(snapshot))
    {
        answers = std::make_shared<KeptAnswers>();
    }

    /// Inferred on the first call, as a model that is only edited further needs none.
    const Analysis& analysis() const
    {
        std::call_once(inferred_->once, [&] {
            inferred_->analysis = std::make_unique<Analysis>(analyse(model, options));
        });
        return *inferred_->analysis;
    }
    /// The model with its inferred types declared, at no bound size.
    fixpoint::Model withTypes() const;

private:
    struct Inferred {
        std::once_flag once;
        std::unique_ptr<const Analysis> analysis;
    };

    /// Shared with copies, which differ only in their context.
    std::shared_ptr<Inferred> inferred_ = std::make_shared<Inferred>();
};

/// The snapshot after a revision of it, ready to save. Throws a Refusal for a refused one, unless
/// that is to be kept.
Snapshot revised(Snapshot snapshot, Revision revision, std::vector<std::string> inputNotes,
                 bool keepsRefused = false);

struct RunPlan {
    VerifyOptions options;
    /// What had to be converted.
    std::vector<std::string> notes;
};

/// Reads the request's files, for a run against any `other`. Throws a Refusal where it cannot.
RunPlan optionsFor(const Snapshot& snapshot, const VerifyRequest& request,
                   const Snapshot* other = nullptr);

/// Throws a Refusal where the request lacks what it asks for.
AnswerSection answersFor(const Snapshot& own, const Snapshot* source, const VerifyRequest& request,
                         const VerifyOptions& options);

/// Notes on a run's inputs go to standard error, where the report has no place for them.
Report withNotes(Report report, std::span<const std::string> notes);

/// As `attempt`, with the interface's kind of error.
template <class Work>
auto tryTo(const Work& work) -> Expected<decltype(work())>
{
    try {
        return attempt(work).transform_error([](Error error) { return std::move(error.message); });
    } catch (const std::bad_alloc&) {
        return std::unexpected("There is not enough memory");
    }
}

} // namespace fixpoint::api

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
    /// Those that `options` has its declared operators from.
    std::vector<std::filesystem::path> operatorFiles;
};

struct ModelState : Snapshot {
    explicit ModelState(Snapshot snapshot) : Snapshot(std::move(snapshot))
    {
        answers = std::make_shared<KeptAnswers>();
    }

    /// Each is made on the first call, as a model that is only edited further needs neither.
    const ModelIndex& index() const
    {
        std::call_once(derived_->indexed, [&] { derived_->index.emplace(model); });
        return *derived_->index;
    }
    const Analysis& analysis() const
    {
        std::call_once(derived_->inferred, [&] {
            derived_->analysis =
                std::make_unique<Analysis>(Inferencer().analyse(index(), options, {}));
        });
        return *derived_->analysis;
    }
    /// The model with its inferred types declared, at no bound size.
    fixpoint::Model withTypes() const;

private:
    struct Derived {
        std::once_flag indexed;
        std::optional<ModelIndex> index;
        std::once_flag inferred;
        std::unique_ptr<const Analysis> analysis;
    };

    /// Shared with copies, which differ only in their context.
    std::shared_ptr<Derived> derived_ = std::make_shared<Derived>();
};

Context contextOf(Settings settings);
RunSettings settingsOf(const Runtime& runtime);
/// Throws a Refusal where it cannot be read.
Array arrayOf(const Tensor& tensor);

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

/// How edits are checked, and what their own runs get.
struct EditPlan : RunPlan {
    Context context;
    bool checks = true;

    const VerifyOptions* checking() const { return checks ? &options : nullptr; }
};

EditPlan planFor(const Snapshot& snapshot, const CheckRequest& check);
/// Throws a Refusal where one of them cannot be applied.
Revision revisionFor(const ModelState& state, std::span<const EditRequest> edits,
                     const EditPlan& plan);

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

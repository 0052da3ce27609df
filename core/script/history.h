#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Judgement;
struct VerifyOptions;

/// One step of undo: the snapshot after some edits, and those edits as script lines.
struct Revision {
    std::string title;
    Model model;
    std::vector<std::string> lines;
    std::vector<std::string> notes;
    bool isWholeModel = false;
    /// As in `Edited`. The history does not keep it.
    std::optional<ModelIndex> nearby;
    std::vector<Rewrite> rewrites;
    std::vector<Warning> warnings;
    std::vector<Tradeoff> tradeoffs;
    /// One for each transform that was checked.
    std::vector<std::shared_ptr<const Judgement>> checks;
    /// Why the result should not be used: it differs where it should not, or has missed its goal.
    std::optional<std::string> refusal;

    /// Makes the edits that come next a part of this step.
    void extend(Revision next);
    /// The texts of the warnings, and then the notes.
    std::vector<std::string> remarks() const;
};

/// Why a script cannot be replayed. The message is a clause that names the edit's position.
struct ReplayError : Error {
    /// Counted from 0.
    std::size_t position = 0;
    std::string cause;
};

/// Applies all edits or none. Each refers to the snapshot that the one before it gives. The title
/// is the first edit's description. With `checking`, each transform is held against its source
/// under those options, and its line has the parameters that it ended with.
Result<Revision> revise(const ModelIndex& before, std::span<const Edit> edits,
                        const Context& context = {}, const VerifyOptions* checking = nullptr);
/// The same for one line of a script.
Result<Revision> replayLine(const ModelIndex& before, const std::string& line,
                            const Context& context = {}, const VerifyOptions* checking = nullptr);
/// The same for the lines of a script.
std::expected<Revision, ReplayError> replay(const Model& model, std::span<const std::string> lines,
                                            const Context& context = {},
                                            const VerifyOptions* checking = nullptr);

/// The same for the text of a script.
Result<Revision> replayScript(const Model& model, std::string_view script,
                              const Context& context = {}, const VerifyOptions* checking = nullptr);

/// The snapshots of one model, from the file as opened on.
class History {
public:
    explicit History(Model opened);

    std::span<const Revision> revisions() const { return revisions_; }
    /// 0 for the model as opened.
    std::size_t position() const { return position_; }
    const Model& opened() const { return revisions_.front().model; }
    const Model& current() const { return revisions_[position_].model; }

    /// Forgets the revisions that were undone.
    void push(Revision revision);
    void moveTo(std::size_t position);

    /// The edits that lead from an earlier position to the current one.
    std::vector<std::string> lines(std::size_t from = 0) const;

private:
    std::vector<Revision> revisions_;
    std::size_t position_ = 0;
};

/// What to write for an edited model: the declarations that the edits made stale are rewritten.
/// `staleAsOpened` saves inferring `opened` to learn which were stale before.
Model readyToSave(const Model& opened, const Model& edited,
                  const std::optional<std::set<ValueId>>& staleAsOpened = std::nullopt);

} // namespace fixpoint

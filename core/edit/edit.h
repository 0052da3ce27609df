#pragma once

#include "core/edit/parameter.h"
#include "core/edit/promise.h"
#include "core/infer/types/typed_graph.h"
#include "core/support/context.h"

// An edit is a struct that describes itself. Its script form, its command, its Python method and
// its dialog all follow from its `info` and its `parameters`. Its ids refer to the snapshot that it
// is applied to. docs/architecture.md shows how to write one.

namespace fixpoint {

class Draft;
class Retrial;

struct EditInfo {
    /// The `op` in scripts, and the command.
    std::string_view name;
    /// For the Tools menu: "Change the Opset". Empty where the window has another way to it.
    std::string_view title;
    /// One or two sentences, for the dialog, --help and the manual.
    std::string_view purpose;
    /// The flags of an example for --help.
    std::string_view example;
    /// For the history, with a key in braces for its argument: "Remove {name} of {node}". An edit
    /// with a `describe` of its own needs none.
    std::string_view sentence;
    /// A *transform* is checked, and gets a preview and a new layout. A *small edit* is not.
    bool isWholeModel = true;
    /// The name of a transform that users mostly want after this one.
    std::string_view followUp;
};

constexpr EditInfo smallEdit(std::string_view name, std::string_view purpose,
                             std::string_view example, std::string_view sentence = {})
{
    return {name, {}, purpose, example, sentence, false};
}

/// The key of the parameter that every transform has.
inline constexpr std::string_view checkKey = "check";

/// What the user has before them on asking for an edit.
struct Situation {
    const TypedGraph& types;
    /// The selected nodes.
    std::span<const NodeId> nodes;
    /// The selected values, and the results of the selected nodes.
    std::span<const ValueId> values;
};

/// Any edit, with its arguments. Of the members below, its struct needs only `info` and `apply`.
class Edit {
public:
    template <class Particular>
        requires std::same_as<decltype(Particular::info), const EditInfo>
    Edit(Particular particular) : held_(std::make_unique<Holder<Particular>>(std::move(particular)))
    {
    }

    Edit(const Edit& other) : held_(other.held_->copy()), isChecked_(other.isChecked_) {}
    Edit(Edit&&) = default;
    Edit& operator=(Edit other) noexcept
    {
        held_ = std::move(other.held_);
        isChecked_ = other.isChecked_;
        return *this;
    }

    /// Null for any other edit.
    template <class Particular>
    const Particular* as() const
    {
        const auto* holder = dynamic_cast<const Holder<Particular>*>(held_.get());
        return holder ? &holder->it : nullptr;
    }

    const EditInfo& info() const { return held_->info(); }
    /// They point into this edit. For a transform, the last is `check`.
    Parameters parameters();
    /// Whether the result is to be held against the source.
    bool isChecked() const { return isChecked_ && info().isWholeModel; }
    /// Whether a menu offers it. This is asked at each selection, so it must be quick.
    bool isOffered(const Situation& situation) const { return held_->isOffered(situation); }
    /// Gives the parameters their values for a dialog. May return a sentence to show there.
    std::string suggest(const Situation& situation) { return held_->suggest(situation); }
    /// For menus and the history: "Set perm of Transpose 'to_heads' to [0, 2, 1]".
    std::string describe(const Model& before) const;
    /// Throws a Refusal where it cannot be done.
    void apply(Draft& draft) const;
    /// Where the judge objects to the result: changes the parameters so that it may not, and
    /// returns a sentence that says how. Nothing where there is no way back.
    std::optional<std::string> retreat(const Retrial& retrial) { return held_->retreat(retrial); }

private:
    struct Held {
        virtual ~Held() = default;
        virtual std::unique_ptr<Held> copy() const = 0;
        virtual const EditInfo& info() const = 0;
        virtual Parameters parameters() = 0;
        virtual bool isOffered(const Situation& now) const = 0;
        virtual std::string suggest(const Situation& now) = 0;
        virtual std::string describe(const Model& before) = 0;
        virtual void apply(Draft& draft) const = 0;
        virtual std::optional<std::string> retreat(const Retrial& retrial) = 0;

        std::string filledSentence(const Model& before);
    };

    template <class Particular>
    struct Holder final : Held {
        explicit Holder(Particular particular) : it(std::move(particular)) {}

        std::unique_ptr<Held> copy() const override { return std::make_unique<Holder>(it); }
        const EditInfo& info() const override { return Particular::info; }
        void apply(Draft& draft) const override { it.apply(draft); }
        Parameters parameters() override
        {
            if constexpr (requires { it.parameters(); })
                return it.parameters();
            return {};
        }
        bool isOffered(const Situation& now) const override
        {
            if constexpr (requires { it.isOffered(now); })
                return it.isOffered(now);
            return true;
        }
        std::string suggest(const Situation& now) override
        {
            if constexpr (requires { it.suggest(now); })
                return it.suggest(now);
            return {};
        }
        std::string describe(const Model& before) override
        {
            if constexpr (Particular::info.sentence.empty())
                return it.describe(before);
            return filledSentence(before);
        }
        std::optional<std::string> retreat(const Retrial& retrial) override
        {
            if constexpr (requires { it.retreat(retrial); })
                return it.retreat(retrial);
            return std::nullopt;
        }

        Particular it;
    };

    std::unique_ptr<Held> held_;
    bool isChecked_ = true;
};

/// One application of a pattern.
struct Rewrite {
    std::string pattern;
    /// Where it matched.
    NodeId node;
    /// "Reshape 'flat' does nothing, and is removed".
    std::string sentence;
    /// The node whose own rewrite led to this one, where that is known.
    NodeId cause;
    /// The rewrites of one pass over the graph share it.
    std::size_t round = 0;
    /// Whether Continue stops here.
    bool isBreak = false;
};

/// A place where an edit may have changed what the model computes.
struct Warning {
    NodeId node;
    /// A sentence that names the node.
    std::string text;

    auto operator<=>(const Warning&) const = default;
};

/// One result that a transform could have given.
struct Tradeoff {
    double bytes = 0;
    /// Of the outputs, as estimated from the harm of each layer.
    double error = 0;
    bool isChosen = false;
};

struct Edited {
    Model model;
    /// What else the edit did, and what it left alone.
    std::vector<std::string> notes;
    /// The index of a snapshot that is likely wired alike, where the edit had to build one.
    std::optional<ModelIndex> nearby;
    /// In the order of their application.
    std::vector<Rewrite> rewrites;
    std::vector<Warning> warnings;
    Promise promise;
    /// Where the edit has missed its goal, a sentence that says so.
    std::optional<std::string> shortfall;
    /// From the smallest on.
    std::vector<Tradeoff> tradeoffs;
};

/// Refuses only what cannot be stored or done. An edit that breaks the model is applied.
Result<Edited> apply(const ModelIndex& before, const Edit& edit, const Context& context = {});

} // namespace fixpoint

/// Puts an edit into the catalogue. The build finds this line in core/edit and core/transform.
#define FIXPOINT_EDIT(Name)                                                                        \
    Edit blank##Name()                                                                             \
    {                                                                                              \
        return Name{}; /* NOLINT(bugprone-macro-parentheses) */                                    \
    }

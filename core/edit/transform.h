#pragma once

#include "core/infer/types/typed_graph.h"

// A transform is an edit that describes itself. Its script form, its command and its dialog all
// follow from its `info` and its `parameters`. docs/architecture.md shows how to write one.

namespace fixpoint {

class Draft;
class Retrial;

struct TransformInfo {
    /// The `op` in scripts, and the command.
    std::string_view name;
    /// For the Tools menu: "Change the Opset". Empty where the window has another way to it.
    std::string_view title;
    /// One or two sentences, for the dialog, --help and the manual.
    std::string_view purpose;
    /// The flags of an example for --help.
    std::string_view example;
    /// False where it changes little, so that it needs no preview and no new layout.
    bool isWholeModel = true;
    /// The name of a transform that users mostly want after this one.
    std::string_view followUp;
};

/// Points to one member of a transform.
struct Parameter {
    using Field = std::variant<bool*, std::int64_t*, std::string*, NodeId*, ValueId*, GraphId*,
                               std::vector<ValueId>*, std::vector<std::string>*, Bindings*, Model*>;
    enum class Need { Required, Optional };
    /// What a dialog offers for a value, or a list of them.
    enum class Among { Selection, Inputs, Outputs };

    /// In scripts, and as a flag.
    std::string_view key;
    std::string_view label;
    Field field;
    Need need = Need::Required;
    Among among = Among::Selection;
    /// For a text: whether it may have several lines.
    bool isLong = false;
    /// For a list of texts: a dialog ticks all of these, and the list gets those that are cleared.
    std::vector<std::string> exclusions;
};

/// The key of the parameter that every transform of a whole model has.
inline constexpr std::string_view checkKey = "check";

/// What the user has before them on asking for a transform.
struct Situation {
    const TypedGraph& types;
    /// The selected nodes.
    std::span<const NodeId> nodes;
    /// The selected values, and the results of the selected nodes.
    std::span<const ValueId> values;
};

/// What every transform derives from. It then hides those of these members that it needs.
struct TransformDefaults {
    static std::vector<Parameter> parameters() { return {}; }
    /// Whether a menu offers it. This is asked at each selection, so it must be quick.
    static bool isOffered(const Situation& /*situation*/) { return true; }
    /// Gives the parameters their values for a dialog. May return a sentence to show there.
    static std::string suggest(const Situation& /*situation*/) { return {}; }
    /// Where the judge objects to the result: changes the parameters so that it may not, and
    /// returns a sentence that says how. Nothing where there is no way back.
    static std::optional<std::string> retreat(const Retrial& /*retrial*/) { return std::nullopt; }
};

/// Any transform, with its arguments.
class Transform {
public:
    template <std::derived_from<TransformDefaults> Particular>
    Transform(Particular particular)
        : held_(std::make_unique<Holder<Particular>>(std::move(particular)))
    {
    }

    Transform(const Transform& other) : held_(other.held_->copy()), isChecked_(other.isChecked_) {}
    Transform(Transform&&) = default;
    Transform& operator=(Transform other) noexcept
    {
        held_ = std::move(other.held_);
        isChecked_ = other.isChecked_;
        return *this;
    }

    const TransformInfo& info() const { return held_->info(); }
    /// They point into this transform. For one of the whole model, the last is `check`.
    std::vector<Parameter> parameters();
    /// Whether the result is to be held against the source.
    bool isChecked() const { return isChecked_ && info().isWholeModel; }
    bool isOffered(const Situation& situation) const { return held_->isOffered(situation); }
    std::string suggest(const Situation& situation) { return held_->suggest(situation); }
    /// For the history: "Convert to opset 17".
    std::string describe(const Model& before) const { return held_->describe(before); }
    /// Throws a Refusal where it cannot be done.
    void apply(Draft& draft) const { held_->apply(draft); }
    std::optional<std::string> retreat(const Retrial& retrial) { return held_->retreat(retrial); }

private:
    struct Held {
        virtual ~Held() = default;
        virtual std::unique_ptr<Held> copy() const = 0;
        virtual const TransformInfo& info() const = 0;
        virtual std::vector<Parameter> parameters() = 0;
        virtual bool isOffered(const Situation& situation) const = 0;
        virtual std::string suggest(const Situation& situation) = 0;
        virtual std::string describe(const Model& before) const = 0;
        virtual void apply(Draft& draft) const = 0;
        virtual std::optional<std::string> retreat(const Retrial& retrial) = 0;
    };

    template <class Particular>
    struct Holder final : Held {
        explicit Holder(Particular particular) : it(std::move(particular)) {}

        std::unique_ptr<Held> copy() const override { return std::make_unique<Holder>(it); }
        const TransformInfo& info() const override { return Particular::info; }
        std::vector<Parameter> parameters() override { return it.parameters(); }
        bool isOffered(const Situation& now) const override { return it.isOffered(now); }
        std::string suggest(const Situation& now) override { return it.suggest(now); }
        std::string describe(const Model& before) const override { return it.describe(before); }
        void apply(Draft& draft) const override { it.apply(draft); }
        std::optional<std::string> retreat(const Retrial& retrial) override
        {
            return it.retreat(retrial);
        }

        Particular it;
    };

    std::unique_ptr<Held> held_;
    bool isChecked_ = true;
};

} // namespace fixpoint

/// Puts a transform into the catalogue. The build finds this line in any file of core/transform.
#define FIXPOINT_TRANSFORM(Name)                                                                   \
    Transform blank##Name()                                                                        \
    {                                                                                              \
        return Name{}; /* NOLINT(bugprone-macro-parentheses) */                                    \
    }

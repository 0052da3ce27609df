#include "widgets/findings/comparer.h"

namespace fixpoint {

void Comparer::compareWith(std::optional<Model> other, const QString& title)
{
    other_ = std::move(other);
    title_ = title;
    follow();
}

QString Comparer::title() const
{
    return document().preview() ? "the model before the preview" : title_;
}

void Comparer::follow()
{
    if ((!document().preview() && !other_) || document().showsSourceOfPreview())
        return clear();
    derive("Comparing", [other = document().preview() ? document().history().current() : *other_](
                            const Scene& scene, const std::stop_token& stop) {
        return diff(Inferencer().types(other, scene.analysis->options(), stop), *scene.analysis);
    });
}

} // namespace fixpoint

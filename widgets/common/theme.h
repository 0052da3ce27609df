#pragma once

#include "core/explain/story.h"
#include "core/infer/kinds/kinds.h"
#include "core/infer/problem.h"

#include <QColor>

namespace fixpoint {

enum class Scheme { System, Light, Dark };

struct Theme {
    bool isDark = false;
    QColor window;
    QColor canvas;
    QColor card;
    QColor border;
    QColor text;
    QColor faint;
    QColor accent;
    QColor error;
    QColor warning;
    QColor good;
    /// What the last step or edit changed.
    QColor changed;
    /// The path of an explanation.
    QColor lit;

    QColor of(Kind kind) const;
    QColor of(Fate fate) const;
    QColor of(Severity severity) const;
    QColor of(Moment::Sort sort) const;
    /// Between the parts of the window.
    QColor hairline() const;
    /// Dark enough to carry white text.
    QColor solidAccent() const;
};

const Theme& theme();
/// Also sets the application's style, font and palette.
void applyScheme(Scheme scheme);
/// Qt would share even a short line among threads, and wait for cores that inference is using.
/// Call it before the application exists.
void paintOnOneThread();

QColor withAlpha(QColor colour, double alpha);
QColor blend(const QColor& base, const QColor& tint, double share);

} // namespace fixpoint

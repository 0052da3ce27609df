#pragma once

#include "core/infer/kinds/kinds.h"
#include "core/infer/problem.h"

#include <QColor>
#include <QIcon>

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
};

const Theme& theme();
/// Also sets the application's style and palette.
void applyScheme(Scheme scheme);
/// Qt would share even a short line among threads, and wait for cores that inference is using.
/// Call it before the application exists.
void paintOnOneThread();

/// From resources/icons, in the colour of the text at the time that it is drawn.
QIcon icon(const QString& name);
QColor withAlpha(QColor colour, double alpha);

} // namespace fixpoint

#pragma once

#include <QString>

#include <filesystem>

class QFontMetrics;
class QLabel;
class QWidget;

// Names come from models, so nothing here lets Qt read them as markup.

namespace fixpoint {

/// With control characters and invalid UTF-8 spelled out.
QString shown(std::string_view text);
QString asToolTip(const QString& text);
/// For buttons, menus and tabs, in which "&" would mark a shortcut.
QString asCaption(QString text);
/// Where the text is too wide, it keeps the part that tells it from its neighbours in a list.
QString elidedApart(const QString& text, const QStringList& neighbours, const QFontMetrics& metrics,
                    int width);

QLabel* plainLabel(const QString& text, QWidget* parent = nullptr);

std::filesystem::path toPath(const QString& path);
QString toQString(const std::filesystem::path& path);

} // namespace fixpoint

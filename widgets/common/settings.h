#pragma once

#include "widgets/common/theme.h"

#include <QStringList>

// What is remembered between runs. The keys are version 1 of the format, and never change meaning.

namespace fixpoint::settings {

QStringList recentFiles();
void addRecentFile(const QString& path);

Scheme scheme();
void setScheme(Scheme scheme);

QByteArray windowGeometry();
QByteArray dockLayout();
void setWindowGeometry(const QByteArray& geometry);
void setDockLayout(const QByteArray& layout);

/// Of the panels beside the graph, in pixels; 0 until the user has set one.
int panelWidth();
void setPanelWidth(int width);

/// Where the start page keeps its pictures of recent models.
QString pictureFolder();
/// Where unsaved edits are kept.
QString recoveryFolder();

/// Reads and writes all of this in another folder, for tests and screenshots.
void keepIn(const QString& folder);

} // namespace fixpoint::settings

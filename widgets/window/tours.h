#pragma once

#include <QString>

#include <functional>
#include <span>
#include <vector>

class QWidget;

namespace fixpoint {

class Workspace;

struct TourStop {
    const char* text;
    /// Sets the window up for the text.
    std::function<void(Workspace&)> show;
};

/// An example of the start page, and the guided tour through it.
struct Tour {
    /// Among the resources, without folder and ending.
    const char* file;
    const char* title;
    const char* lesson;
    std::vector<TourStop> stops;

    QString path() const { return QString(":/examples/%1.onnxtxt").arg(file); }
};

std::span<const Tour> tours();

/// Leads through the tour of the workspace's model. It stays hidden where that is no example.
QWidget* newTourBar(Workspace& workspace);

} // namespace fixpoint

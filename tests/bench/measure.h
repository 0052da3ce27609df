#pragma once

#include <QString>

#include <functional>
#include <vector>

namespace fixpoint::bench {

double millisecondsOf(const std::function<void()>& work);
/// The time at that share of `runs` runs, sorted: 0.5 is the median.
double percentile(double share, int runs, const std::function<void(int)>& work);
double percentile(double share, std::vector<double> times);
double residentMegabytes(bool peak = false);
void report(const QString& what, double figure, const char* unit);

/// Inference, beside onnx's; fixes; undo.
void measureCore(const QString& path);
/// Opening, editing, stepping and painting, in the real window.
/// Sets a value to zeros in a run at some sizes, each written as NAME=NUMBER.
void measureChange(const QString& path, const QString& value, const QStringList& sizes);
void measureWindow(const QString& path);
/// Opening, editing and exporting a model with this many gigabytes of weights.
void measureWeights(const QString& folder, double gigabytes);

} // namespace fixpoint::bench

#include "core/io/save.h"
#include "tests/bench/measure.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFileInfo>
#include <QProcess>
#include <QTemporaryDir>

#include <spdlog/spdlog.h>

#include <fstream>

// fixpoint-bench [MODEL...]: each part runs in a process of its own, so that memory is its own too.

namespace fixpoint::bench {

double millisecondsOf(const std::function<void()>& work)
{
    QElapsedTimer timer;
    timer.start();
    work();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

double percentile(double share, int runs, const std::function<void(int)>& work)
{
    std::vector<double> times;
    for (int run = 0; run < runs; ++run)
        times.push_back(millisecondsOf([&] { work(run); }));
    return percentile(share, std::move(times));
}

double percentile(double share, std::vector<double> times)
{
    std::ranges::sort(times);
    return times[static_cast<std::size_t>(share * static_cast<double>(times.size() - 1))];
}

double residentMegabytes(bool peak)
{
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != (peak ? "VmHWM:" : "VmRSS:");) {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes / 1024;
}

void report(const QString& what, double figure, const char* unit)
{
    fmt::println("  {:<58}{:9.1f} {}", what.toStdString(), figure, unit);
}

} // namespace fixpoint::bench

int main(int argc, char** argv)
{
    using namespace fixpoint;
    qputenv("QT_QPA_PLATFORM", "offscreen");
    paintOnOneThread();
    const QApplication application(argc, argv);
    spdlog::set_level(spdlog::level::warn);
    const QTemporaryDir folder;
    settings::keepIn(folder.path());
    applyScheme(Scheme::Light);
    QStringList models = QApplication::arguments().mid(1);
    if (models.value(0) == "--core")
        bench::measureCore(models[1]);
    else if (models.value(0) == "--window")
        bench::measureWindow(models[1]);
    else if (models.value(0) == "--weights")
        bench::measureWeights(folder.path(), models[1].toDouble());
    else if (models.value(0) == "--change" && models.size() >= 3)
        bench::measureChange(models[1], models[2], models.mid(3));
    else if (models.value(0) == "--generate")
        test::must(saveModel(test::generatedTransformer(850), toPath(models[1])));
    if (models.value(0).startsWith("--"))
        return 0;

    int failures = 0;
    const auto runPart = [&](const QStringList& arguments) {
        std::fflush(stdout);
        failures += QProcess::execute(QApplication::applicationFilePath(), arguments) == 0 ? 0 : 1;
    };
    const bool generates = models.isEmpty();
    if (generates) {
        for (const std::size_t nodes : {2'000UZ, 10'000UZ, 25'000UZ, 100'000UZ}) {
            models << folder.filePath(QString("generated_%1.onnx").arg(nodes));
            test::must(saveModel(test::generatedTransformer(nodes), toPath(models.back())));
        }
    }
    for (const QString& model : models) {
        fmt::println("{}", QFileInfo(model).fileName().toStdString());
        runPart({"--core", model});
        runPart({"--window", model});
    }
    if (generates) {
        for (const char* gigabytes : {"1.5", "6"}) {
            fmt::println("{} GB of weights", gigabytes);
            runPart({"--weights", gigabytes});
        }
    }
    return failures;
}

#include "core/analysis/numbers/live_run.h"
#include "core/io/model_file.h"
#include "tests/bench/measure.h"
#include "tests/support/editing.h"
#include "widgets/common/text.h"

namespace fixpoint::bench {

void measureChange(const QString& path, const QString& value, const QStringList& sizes)
{
    using test::must;
    constexpr int runs = 5;
    const TypedGraph types = Inferencer().types(must(loadModel(toPath(path))));
    const Changes zeros{{types.index().findValue(value.toStdString()), {}}};
    if (!zeros.begin()->first)
        qFatal("No value is called %s", qPrintable(value));
    VerifyOptions options{.loadsByDefault = false};
    for (const QString& size : sizes)
        options.bindings[size.section('=', 0, 0).toStdString()] = size.section('=', 1).toLongLong();

    std::optional<LiveRun> whole;
    const auto runWhole = [&](int) {
        whole = liveRunOf(must(verify(types.model(), options, test::context())), types);
    };
    report("a whole run, which keeps every value", percentile(0.5, runs, runWhole), "ms");
    const auto goOn = [&](int) { must(renewed(*whole, types, zeros, {}, test::context())); };
    report("changing the value, and running what follows", percentile(0.5, runs, goOn), "ms");
}

} // namespace fixpoint::bench

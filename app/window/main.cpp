#include "core/io/output_guard.h"
#include "core/support/process.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/explainer.h"
#include "widgets/findings/scoreboard.h"
#include "widgets/findings/verifier.h"
#include "widgets/panels/panels.h"
#include "widgets/window/main_window.h"
#include "widgets/window/workspace.h"

#include <QApplication>
#include <QBuffer>
#include <QLoggingCategory>
#include <QTimer>

#include <CLI/CLI.hpp>

namespace {

using namespace fixpoint;

constexpr int couldNotRun = 2;
constexpr int layoutRounds = 8;

struct Options {
    std::vector<std::string> models;
    std::string samples;
    std::string select;
    std::optional<std::size_t> iteration;
    std::size_t steps = 0;
    std::size_t moment = 0;
    bool runs = false;
    std::optional<std::size_t> why;
    std::string panel;
    std::string screenshot;
    std::string theme;
    std::array<int, 2> size{};
};

void describeOptions(CLI::App& parser, Options& options)
{
    parser.set_version_flag("--version", "fixpoint " FIXPOINT_VERSION);
    parser.add_option("MODEL", options.models,
                      "The .onnx or .onnxtxt files, or models' folders, to open");
    parser
        .add_option("--samples", options.samples,
                    "A folder of photos, sounds or .npz files, or lines of text")
        ->type_name("PATH");
    parser.add_option("--select", options.select, "Go to the node or value with this name")
        ->type_name("NAME");
    parser.add_option("--iteration", options.iteration, "Show the end of this iteration")
        ->type_name("N")
        ->check(CLI::NonNegativeNumber);
    parser.add_option("--step", options.steps, "Take this many steps of inference, node by node")
        ->type_name("N")
        ->check(CLI::Range(0, 10'000));
    parser.add_option("--story", options.moment, "Go to this step of the model's story")
        ->type_name("N")
        ->check(CLI::PositiveNumber);
    parser.add_flag("--run", options.runs, "Run the model, as Verify does");
    parser.add_option("--why", options.why, "Explain this axis of the selected value")
        ->type_name("AXIS")
        ->needs("--select");
    parser
        .add_option("--panel", options.panel,
                    "Bring this panel to the front, such as story, verify (run), cost (FLOPs) or "
                    "int8 (quantized layers)")
        ->type_name("NAME");
    parser.add_option("--screenshot", options.screenshot, "Save a picture of the window, and exit")
        ->type_name("FILE.png");
    parser.add_option("--theme", options.theme, "For this run only")
        ->check(CLI::IsMember({"light", "dark"}));
    parser.add_option("--size", options.size, "Of the window, such as 1280x720")
        ->delimiter('x')
        ->type_name("WxH")
        ->check(CLI::Range(200, 16'000));
    parser.footer("Without a model, it offers guided tours. Ctrl+Shift+P finds any command, such "
                  "as fp16.\n\nExample:\n  fixpoint model.onnx --select logits");
}

/// The libraries in the archive would look for their data where they were built.
void useBundledData()
{
    const std::filesystem::path data = programFolder().parent_path() / "share/fixpoint";
    if (!std::filesystem::exists(data / "fonts.conf"))
        return;
    qputenv("FONTCONFIG_FILE", (data / "fonts.conf").c_str());
    qputenv("FONTCONFIG_PATH", "/etc/fonts");
    qputenv("XKB_CONFIG_ROOT", (data / "xkb").c_str());
}

/// Calls `then` once the window has nothing left to work out.
void whenIdle(MainWindow& window, const std::function<void()>& then)
{
    QTimer::singleShot(5, &window, [&window, then] {
        if (window.isBusy())
            whenIdle(window, then);
        else
            then();
    });
}

void giveUp(const QString& message)
{
    fmt::println(stderr, "fixpoint: {}", message.toStdString());
    QApplication::exit(couldNotRun);
}

/// Null where no graph is on show.
Document* documentIn(MainWindow& window)
{
    return window.current() && window.current()->document().scene() ? &window.current()->document()
                                                                    : nullptr;
}

void answerIfAsked(MainWindow& window, const Options& options, const std::function<void()>& then)
{
    if (options.samples.empty() || !documentIn(window))
        return then();
    documentIn(window)->finding<Scoreboard>().useSamples(toQString(options.samples));
    whenIdle(window, then);
}

void runIfAsked(MainWindow& window, const Options& options, const std::function<void()>& then)
{
    if (!options.runs || !documentIn(window))
        return then();
    documentIn(window)->finding<Verifier>().verify();
    whenIdle(window, then);
}

void goToStart(MainWindow& window, const Options& options)
{
    if (!documentIn(window))
        return;
    Document& document = *documentIn(window);
    if (options.iteration)
        document.stepper().goToIteration(*options.iteration);
    if (options.steps > 0)
        document.stepper().setPace(Stepper::Pace::Node);
    for (std::size_t step = 0; step < options.steps; ++step)
        document.stepper().advance(Direction::Forwards);
    if (const std::size_t length = document.stepper().story().size(); options.moment > length)
        emit window.failed(QString("The model's story has only %1 steps").arg(length));
    else if (options.moment > 0)
        document.stepper().goToMoment(options.moment - 1);
    if (!options.select.empty() && !document.navigator().revealNamed(options.select))
        emit window.failed("The model has no node or value called '" + shown(options.select) + "'");
    if (options.why)
        document.finding<Explainer>().ask(Question{document.navigator().selection().value(),
                                                   Question::Subject::Size, *options.why});
    if (!options.panel.empty() && !window.current()->showPanel(shown(options.panel).toLower()))
        emit window.failed("No panel is called '" + shown(options.panel) + "'");
}

void savePictureAndExit(MainWindow& window, const std::string& path)
{
    // Each round of events may post another layout of the panels.
    for (int round = 0; round < layoutRounds; ++round)
        QApplication::processEvents();
    QBuffer picture;
    window.grab().save(&picture, "PNG");
    const Result<> written =
        writeOutput(path, picture.data().toStdString(),
                    window.current() ? window.current()->document().source() : ModelSource());
    if (written)
        QApplication::exit();
    else
        giveUp(shown(written.error().message));
}

} // namespace

int main(int argc, char** argv)
{
    Options options;
    CLI::App parser("A debugger and editor for ONNX graphs.", "fixpoint");
    describeOptions(parser, options);
    try {
        parser.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return parser.exit(error) == 0 ? 0 : couldNotRun;
    }
    const bool takesPicture = !options.screenshot.empty();
    if (takesPicture && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    surviveFileSizeLimit();
    useBundledData();
    paintOnOneThread();
    const QApplication application(argc, argv);
    QApplication::setApplicationName("Fixpoint");
    QApplication::setApplicationVersion(FIXPOINT_VERSION);
    QApplication::setDesktopFileName("fixpoint");
    // A picture must not depend on the user's settings, nor change them.
    std::optional<TemporaryFolder> scratch;
    if (takesPicture) {
        if (const Result<> made = attempt([&] { scratch.emplace(); }); !made) {
            fmt::println(stderr, "fixpoint: {}", made.error().message);
            return couldNotRun;
        }
        settings::keepIn(toQString(*scratch / "settings"));
        // Without a display, Qt warns at each change of a size hint.
        QLoggingCategory::setFilterRules("default.warning=false");
    }
    captureLog();
    applyScheme(options.theme == "dark"    ? Scheme::Dark
                : options.theme == "light" ? Scheme::Light
                                           : settings::scheme());

    MainWindow window;
    if (takesPicture && options.size[0] == 0)
        options.size = {1440, 900};
    if (options.size[0] > 0)
        window.resize(options.size[0], options.size[1]);
    if (takesPicture)
        QObject::connect(&window, &MainWindow::failed, giveUp);
    window.show();
    for (const std::string& model : options.models)
        window.open(toQString(model));
    window.offerRecovery();
    const auto start = [&] {
        goToStart(window, options);
        if (takesPicture)
            whenIdle(window, [&] { savePictureAndExit(window, options.screenshot); });
    };
    const auto run = [&] { runIfAsked(window, options, start); };
    whenIdle(window, [&] { answerIfAsked(window, options, run); });

    return QApplication::exec();
}

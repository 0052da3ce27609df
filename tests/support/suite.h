#pragma once

#include <QTest>

#include <functional>
#include <memory>
#include <source_location>

namespace fixpoint::test {

/// The full path of a file of the project, such as "docs/scripts.md".
std::string sourcePath(std::string_view path);

/// Whether a generated page of the manual has this text. FIXPOINT_UPDATE_DOCS=1 writes it first.
bool isCurrent(std::string_view page, const std::string& text);
inline constexpr const char* howToRenew =
    "The page is out of date. Run this test with FIXPOINT_UPDATE_DOCS=1.";

using SuiteFactory = std::function<std::unique_ptr<QObject>()>;

/// Registers a suite under the name of its file, without folder or ending.
bool registerSuite(SuiteFactory factory,
                   std::source_location where = std::source_location::current());

/// Runs the suite that the first argument names, or all. Later arguments go to Qt Test.
int runSuites(int argc, char** argv);

} // namespace fixpoint::test

#define FIXPOINT_SUITE(Suite)                                                                      \
    [[maybe_unused]] static const bool registered##Suite =                                         \
        fixpoint::test::registerSuite([] { return std::make_unique<Suite>(); });

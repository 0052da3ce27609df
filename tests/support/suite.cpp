#include "tests/support/suite.h"

#include "core/support/file.h"

#include <filesystem>
#include <map>

namespace fixpoint::test {
namespace {

std::map<std::string, SuiteFactory>& suites()
{
    static std::map<std::string, SuiteFactory> byName;
    return byName;
}

} // namespace

std::string sourcePath(std::string_view path)
{
    return std::filesystem::path(FIXPOINT_SOURCE_DIR) / path;
}

bool isCurrent(std::string_view page, const std::string& text)
{
    if (qEnvironmentVariableIntValue("FIXPOINT_UPDATE_DOCS") == 1 &&
        !writeFile(sourcePath(page), text))
        return false;
    return readFile(sourcePath(page), text.size()).value_or("") == text;
}

bool registerSuite(SuiteFactory factory, std::source_location where)
{
    return suites()
        .emplace(std::filesystem::path(where.file_name()).stem(), std::move(factory))
        .second;
}

int runSuites(int argc, char** argv)
{
    if (argc > 1 && suites().contains(argv[1]))
        return QTest::qExec(suites().at(argv[1])().get(), argc - 1, argv + 1);
    if (argc > 1) {
        qCritical("There is no suite called %s", argv[1]);
        return 1;
    }
    int failures = 0;
    for (const auto& [name, create] : suites())
        failures += QTest::qExec(create().get(), argc, argv);
    return failures == 0 ? 0 : 1;
}

} // namespace fixpoint::test

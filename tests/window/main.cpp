#include "tests/support/suite.h"
#include "widgets/common/theme.h"

#include <QApplication>

int main(int argc, char** argv)
{
    fixpoint::paintOnOneThread();
    const QApplication application(argc, argv);
    fixpoint::applyScheme(fixpoint::Scheme::Light);
    return fixpoint::test::runSuites(argc, argv);
}

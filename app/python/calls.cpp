#include "app/python/calls.h"

#include <thread>

namespace fixpoint::python {
namespace {

/// Python's lock guards these.
struct Visits {
    int count = 0;
    /// It may go on, since other handlers of the exit may call Fixpoint.
    std::optional<std::thread::id> exitingThread;
};

Visits& visits()
{
    static Visits all;
    return all;
}

void endVisits()
{
    visits().exitingThread = std::this_thread::get_id();
    while (visits().count > 0) {
        const nb::gil_scoped_release released;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

} // namespace

Visit::Visit()
{
    if (mustEnd())
        throw nb::python_error();
    ++visits().count;
}

Visit::~Visit()
{
    --visits().count;
}

bool Visit::mustEnd()
{
    if (!visits().exitingThread || visits().exitingThread == std::this_thread::get_id())
        return false;
    PyErr_SetNone(PyExc_SystemExit);
    return true;
}

void bindExit(nb::module_& module)
{
    // What a daemon thread holds is never freed.
    nb::set_leak_warnings(false);
    module.def("end_visits", endVisits);
    module.def("forget_visits", [] { visits() = {}; });
}

} // namespace fixpoint::python

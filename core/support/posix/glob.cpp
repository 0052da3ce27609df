#include "core/support/glob.h"

#include <absl/strings/str_replace.h>
#include <fnmatch.h>

namespace fixpoint {

bool fitsGlob(std::string_view glob, std::string_view name)
{
    // Names have brackets more often than globs have sets.
    const std::string plain = absl::StrReplaceAll(glob, {{"[", "\\["}, {"\\", "\\\\"}});
    return ::fnmatch(plain.c_str(), std::string(name).c_str(), 0) == 0;
}

} // namespace fixpoint

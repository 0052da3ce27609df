#include <fixpoint/fixpoint.h>

#include <type_traits>

// The interface as the manual shows it. A change here needs an upgrade step in CHANGELOG.md.

using namespace fixpoint::api;
using Words = std::vector<std::string>;

static_assert(std::is_same_v<Expected<int>, std::expected<int, std::string>>);
static_assert(std::is_same_v<decltype(ValueType::shape), std::optional<Words>>);
static_assert(Problem::Severity::Warning != Problem::Severity::Note);

int main(int /*argc*/, char** argv)
{
    const Model broken = Model::open(argv[1]).value();
    const auto [severity, node, message] = broken.problems().at(0);
    const bool isReported =
        severity == Problem::Severity::Error && !node.empty() && !message.empty();

    const Model mended = broken.repaired().value();
    const auto [dtype, shape, text, kind] =
        mended.withSizes({{"batch", 3}}).value().typeOf(mended.outputs().at(0)).value();
    const bool isTyped = dtype == "float32" && shape == Words{"3", "10", "64"} &&
                         text == "float32[3, 10, 64]" && kind == "Tensor";

    const Model edited = mended.edited(R"({"version": 1, "edits": []})").value();
    const bool isSame =
        edited.inputs() == broken.inputs() && edited.requirements() == mended.requirements();
    const auto refused = edited.save("no/such/folder.onnx");
    return isReported && isTyped && isSame && !refused && !edited.save("", true) ? 0 : 1;
}

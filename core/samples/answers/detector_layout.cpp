#include "core/samples/answers/detector_layout.h"

#include "core/ir/port_roles.h"
#include "core/support/text.h"

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::int64_t boxNumbers = 4;

/// The last, since added outputs follow those that they are made from.
const OutputPort* outputWith(std::span<const OutputPort> outputs, std::string_view word)
{
    const auto found = std::ranges::find_last_if(
        outputs, [&](const OutputPort& output) { return lowerCase(output.name).contains(word); });
    return found.empty() ? nullptr : &found.front();
}

std::optional<DetectorLayout> finishedLayoutOf(std::span<const OutputPort> outputs)
{
    const OutputPort* boxes = outputWith(outputs, "box");
    const OutputPort* scores = outputWith(outputs, "score");
    const OutputPort* classes = outputWith(outputs, "class");
    if (!classes)
        classes = outputWith(outputs, "label");
    if (!boxes || !scores || !classes || classes == scores || classes->shape != scores->shape)
        return std::nullopt;
    Shape wanted = scores->shape;
    wanted.emplace_back(boxNumbers);
    if (boxes->shape != wanted)
        return std::nullopt;
    return DetectorLayout{boxes->name, scores->name, classes->name};
}

std::optional<DetectorLayout> pairedLayoutOf(const OutputPort& boxes, const OutputPort& scores,
                                             const Setup& setup)
{
    DetectorLayout layout{.boxes = boxes.name,
                          .scores = scores.name,
                          .areBoxesInColumns = boxes.shape[2] != boxNumbers};
    const Dim count = boxes.shape[layout.areBoxesInColumns ? 2 : 1];
    layout.areScoresInColumns = scores.shape[1] != count;
    if (boxes.shape[layout.areBoxesInColumns ? 1 : 2] != boxNumbers ||
        scores.shape[layout.areScoresInColumns ? 2 : 1] != count)
        return std::nullopt;
    const std::optional<std::int64_t> classes =
        scores.shape[layout.areScoresInColumns ? 1 : 2].number();
    layout.hasLogits = roleOfPort(scores.name) == PortRole::Logits;
    if (layout.hasLogits) {
        layout.form = BoxForm::Centres;
        if (classes && *classes != std::ssize(setup.labels))
            layout.background = *classes - 1;
    }
    return layout;
}

/// YOLOv8 gives a column for each box. Its elders give a row, with an objectness.
std::optional<DetectorLayout> joinedLayoutOf(const OutputPort& output, Extent image)
{
    const std::int64_t rows = output.shape[1].number().value_or(INT64_MAX);
    const std::int64_t columns = output.shape[2].number().value_or(INT64_MAX);
    const bool isInColumns = rows < columns;
    if (rows == columns || std::min(rows, columns) <= boxNumbers)
        return std::nullopt;
    const bool isGrid = !isInColumns && std::cmp_equal(rows, gridCellsOf(image).size());
    return DetectorLayout{.boxes = output.name,
                          .scores = output.name,
                          .areBoxesInColumns = isInColumns,
                          .areScoresInColumns = isInColumns,
                          .form = isGrid ? BoxForm::Grid : BoxForm::Centres,
                          .hasObjectness = !isInColumns && columns > boxNumbers + 1};
}

std::optional<DetectorLayout> guessedLayoutOf(std::span<const OutputPort> outputs, Extent image,
                                              const Setup& setup)
{
    if (std::optional<DetectorLayout> finished = finishedLayoutOf(outputs))
        return finished;
    std::vector<OutputPort> lists(std::from_range, outputs);
    std::erase_if(lists, [](const OutputPort& output) { return output.shape.size() != 3; });
    for (const OutputPort& boxes : lists) {
        for (const OutputPort& scores : lists) {
            // Where there are four classes, only the names tell the two apart.
            if (&boxes == &scores || lowerCase(scores.name).contains("box"))
                continue;
            if (std::optional<DetectorLayout> paired = pairedLayoutOf(boxes, scores, setup))
                return paired;
        }
    }
    return lists.empty() ? std::nullopt : joinedLayoutOf(lists.front(), image);
}

} // namespace

std::optional<DetectorLayout> detectorLayoutOf(std::span<const OutputPort> outputs, Extent image,
                                               const Setup& setup)
{
    std::optional<DetectorLayout> layout = guessedLayoutOf(outputs, image, setup);
    if (!layout || !layout->classes.empty())
        return layout;
    layout->form = setup.choices.boxes.value_or(layout->form);
    if (const std::optional<std::int64_t> chosen = setup.choices.background)
        layout->background = *chosen < 0 ? std::nullopt : chosen;
    return layout;
}

std::vector<GridCell> gridCellsOf(Extent image)
{
    std::vector<GridCell> cells;
    for (const std::int64_t stride : {8, 16, 32}) {
        for (std::int64_t row = 0; row < image.height / stride; ++row) {
            for (std::int64_t column = 0; column < image.width / stride; ++column)
                cells.push_back({column, row, stride});
        }
    }
    return cells;
}

} // namespace fixpoint

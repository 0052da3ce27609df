#include "core/samples/answers/detections.h"

#include "core/samples/answers/output_numbers.h"
#include "core/support/refuse.h"

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// One row for each box.
using BoxRows = std::vector<std::vector<float>>;

BoxRows boxRowsOf(const NamedTensors& outputs, const std::string& name, bool isInColumns)
{
    const Tensor& whole = outputs.at(name);
    const Tensor tensor = whole.dims.size() == 3 ? entryOf(whole, 0) : whole;
    const std::vector<float> numbers = floatsOf(tensor, name);
    if (numbers.empty())
        return {};
    const auto columns = static_cast<std::size_t>(tensor.dims.back());
    BoxRows rows(isInColumns ? columns : numbers.size() / columns);
    for (std::size_t place = 0; place < numbers.size(); ++place)
        rows[isInColumns ? place % columns : place / columns].push_back(numbers[place]);
    return rows;
}

/// Without scores and labels.
std::vector<Detection> placesOf(const BoxRows& boxes, BoxForm form, const Framing& framing)
{
    const std::vector<GridCell> cells =
        form == BoxForm::Grid ? gridCellsOf(framing.window) : std::vector<GridCell>();
    if (form == BoxForm::Grid && cells.size() != boxes.size())
        refuse("A grid over this image has {} cells, but there are {} boxes", cells.size(),
               boxes.size());
    // Shares of the image pass its edges a little, but never this far.
    constexpr float greatestShare = 3;
    const bool areShares = form != BoxForm::Grid && std::ranges::all_of(boxes, [](const auto& box) {
                               return std::max({box[0], box[1], box[2], box[3]}) < greatestShare;
                           });
    const double across = areShares ? static_cast<double>(framing.window.width) : 1;
    const double down = areShares ? static_cast<double>(framing.window.height) : 1;
    std::vector<Detection> places;
    for (const std::vector<float>& row : boxes) {
        std::array<double, 4> box{row[0], row[1], row[2], row[3]};
        if (form == BoxForm::Grid) {
            const GridCell& cell = cells[places.size()];
            const auto stride = static_cast<double>(cell.stride);
            box = {(box[0] + static_cast<double>(cell.column)) * stride,
                   (box[1] + static_cast<double>(cell.row)) * stride, std::exp(box[2]) * stride,
                   std::exp(box[3]) * stride};
        }
        if (form != BoxForm::Corners)
            box = {box[0] - box[2] / 2, box[1] - box[3] / 2, box[0] + box[2] / 2,
                   box[1] + box[3] / 2};
        places.push_back({static_cast<float>(framing.columnInPhoto(box[0] * across)),
                          static_cast<float>(framing.rowInPhoto(box[1] * down)),
                          static_cast<float>(framing.columnInPhoto(box[2] * across)),
                          static_cast<float>(framing.rowInPhoto(box[3] * down))});
    }
    return places;
}

/// For each box, a number from 0 to 1 for each class. The background gets 0.
BoxRows classScoresOf(BoxRows rows, const DetectorLayout& layout, const Setup& setup)
{
    std::optional<std::int64_t> background = layout.background;
    // Scores that add up to 1 need a class for nothing, and SSD's is the first.
    if (!setup.choices.background && !layout.hasLogits && !layout.isJoined() &&
        std::ranges::all_of(rows, areProbabilities))
        background = 0;
    for (std::vector<float>& row : rows) {
        if (layout.isJoined())
            row.erase(row.begin(), row.begin() + 4);
        if (layout.hasObjectness) {
            const float objectness = row.front();
            row.erase(row.begin());
            for (float& score : row)
                score *= objectness;
        }
        if (layout.hasLogits)
            background ? takeSoftmax(row) : takeSigmoid(row);
        if (background >= std::ssize(row))
            refuse("The background is class {}, but there are only {}", *background, row.size());
        if (background)
            row[static_cast<std::size_t>(*background)] = 0;
    }
    return rows;
}

/// They come, and stay, with the best first.
std::vector<Detection> withoutOverlaps(const std::vector<Detection>& candidates)
{
    constexpr double mostOverlap = 0.45;
    constexpr std::size_t mostDetections = 300;
    std::vector<Detection> kept;
    for (const Detection& candidate : candidates) {
        const auto hides = [&](const Detection& better) {
            return better.label == candidate.label && overlapOf(better, candidate) > mostOverlap;
        };
        if (kept.size() < mostDetections && std::ranges::none_of(kept, hides))
            kept.push_back(candidate);
    }
    return kept;
}

/// That of the pipelines of `transformers` for their models, and else YOLO's.
double leastScoreOf(const Setup& setup)
{
    return setup.choices.leastScore.value_or(setup.architecture.empty() ? 0.25 : 0.5);
}

} // namespace

std::vector<Detection> detectionsIn(const NamedTensors& outputs, const DetectorLayout& layout,
                                    const Framing& framing, const Setup& setup)
{
    const std::vector<Detection> places =
        placesOf(boxRowsOf(outputs, layout.boxes, layout.areBoxesInColumns), layout.form, framing);
    std::vector<Detection> found;
    const auto add = [&](Detection place, float score, std::ptrdiff_t label) {
        place.score = score;
        place.label = static_cast<std::uint32_t>(label);
        if (score > leastScoreOf(setup) && label >= 0)
            found.push_back(place);
    };
    const bool isFinished = !layout.classes.empty();
    if (isFinished) {
        for (const auto [place, score, label] :
             std::views::zip(places, floatsOf(outputs.at(layout.scores), layout.scores),
                             floatsOf(outputs.at(layout.classes), layout.classes)))
            add(place, score, std::lround(label));
    } else {
        const BoxRows scores = classScoresOf(
            boxRowsOf(outputs, layout.scores, layout.areScoresInColumns), layout, setup);
        for (const auto [place, row] : std::views::zip(places, scores)) {
            const std::ptrdiff_t best = std::ranges::max_element(row) - row.begin();
            for (const auto [label, score] : std::views::enumerate(row)) {
                if (!layout.hasLogits || label == best)
                    add(place, score, label);
            }
        }
    }
    std::ranges::stable_sort(found, std::greater(), &Detection::score);
    return isFinished || layout.hasLogits ? found : withoutOverlaps(found);
}

} // namespace fixpoint

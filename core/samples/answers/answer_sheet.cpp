#include "core/samples/answers/answer_sheet.h"

#include "core/infer/analysis.h"
#include "core/samples/answers/answerer.h"
#include "core/samples/answers/output_numbers.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_statistics.h"

#include <future>

namespace fixpoint {
namespace {

/// In the order in which they are stored, each after its length.
template <class Self, class Visit>
void forEachPart(Self& answer, const Visit& visit)
{
    visit(answer.dims);
    visit(answer.numbers);
    visit(answer.detections);
    visit(answer.tokens);
    visit(answer.text);
}

template <class T>
std::span<char> charsOf(std::span<T> items)
{
    return {reinterpret_cast<char*>(items.data()), items.size_bytes()};
}

bool areSameOptions(const AnswerOptions& a, const AnswerOptions& b)
{
    const auto isSameInput = [](const auto& one, const auto& other) {
        return one.first == other.first && sameTensor(one.second, other.second);
    };
    return a.bindings == b.bindings && a.settings == b.settings &&
           std::ranges::equal(a.inputs, b.inputs, isSameInput);
}

} // namespace

AnswerSheet::AnswerSheet(const Model& model, Samples samples, const AnswerOptions& options,
                         const Context& context)
    : samples_(std::move(samples))
{
    const TypedGraph types = Inferencer().types(model, {.bindings = options.bindings});
    SampleFeed feed(samples_, types, context, options.inputs);
    // The next sample is prepared while the model loads or runs.
    const auto readAhead = [&](std::size_t sample) {
        return std::async(std::launch::async, &SampleFeed::read, &feed, sample);
    };
    std::future<Result<PreparedSample>> next = readAhead(0);
    RunSettings settings = options.settings;
    settings.optimisation = Optimisation::All;
    Answerer answerer(types, samples_.setup(), settings, context);
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
        context.progress(static_cast<double>(sample) / static_cast<double>(samples_.size()));
        const Result<PreparedSample> prepared = next.get();
        if (sample + 1 < samples_.size())
            next = readAhead(sample + 1);
        offsets_.push_back(fileSize_);
        std::optional<Answer> answer;
        try {
            answer = answerer.answer(orRefuse(prepared));
        } catch (const NaNRefusal& refusal) {
            hasNaN_ = true;
            failures_[sample] = refusal.message;
        } catch (const Refusal& refusal) {
            if (refusal.kind == ErrorKind::NoRuntime || context.stop.stop_requested())
                throw;
            failures_[sample] = refusal.message;
        }
        if (!answer)
            continue;
        store(*answer);
        notes_.insert_range(prepared->notes);
        if (fileSize_ > settings.budget)
            refuse("The answers to {} samples already take more than the {} MB that a run may keep "
                   "on disk",
                   sample + 1, settings.budget >> 20U);
    }
    if (failures_.size() == samples_.size() && !hasNaN_)
        refuseAllSamples(samples_, {failures_.at(0)});
    kind_ = answerer.kind().value_or(kind_);
    runtime_ = answerer.runtime();
    milliseconds_ = answerer.milliseconds();
}

void AnswerSheet::store(const Answer& answer)
{
    std::string bytes;
    forEachPart(answer, [&](const auto& items) {
        const std::uint64_t length = items.size();
        bytes.append(reinterpret_cast<const char*>(&length), sizeof length);
        bytes.append(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes());
    });
    orRefuse(file_.append(bytes));
    fileSize_ += bytes.size();
}

Answer AnswerSheet::answer(std::size_t sample) const
{
    if (!hasAnswer(sample))
        refuse("{}", failures_.at(sample));
    const std::uint64_t end = sample + 1 < offsets_.size() ? offsets_[sample + 1] : fileSize_;
    std::string bytes(end - offsets_[sample], '\0');
    orRefuse(file_.read(offsets_[sample], bytes));
    std::string_view rest = bytes;
    const auto take = [&](std::span<char> into) {
        rest.remove_prefix(rest.copy(into.data(), into.size()));
    };
    Answer answer;
    forEachPart(answer, [&](auto& items) {
        std::uint64_t length = 0;
        take(charsOf(std::span(&length, 1)));
        items.resize(length);
        take(charsOf(std::span(items)));
    });
    return answer;
}

std::shared_ptr<const AnswerSheet> KeptAnswers::of(const Model& model, const Samples& samples,
                                                   const AnswerOptions& options,
                                                   const Context& context)
{
    const std::scoped_lock lock(mutex_);
    if (!sheet_ || !model_.sharesWith(model) || sheet_->samples() != samples ||
        !areSameOptions(options_, options)) {
        sheet_ = std::make_shared<const AnswerSheet>(model, samples, options, context);
        model_ = model;
        options_ = options;
    }
    return sheet_;
}

} // namespace fixpoint

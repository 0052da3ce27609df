#include "widgets/window/tours.h"

#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/explainer.h"
#include "widgets/window/workspace.h"

namespace fixpoint {
namespace {

using Show = std::function<void(Workspace&)>;

/// The moment at which inference does something at a node.
Show stepTo(const char* node, Event::What what = Event::What::Typed, const char* panel = nullptr)
{
    return [=](Workspace& workspace) {
        Document& document = workspace.document();
        const Analysis& analysis = *document.scene()->analysis;
        const std::span<const Event> events = analysis.trace().events();
        const auto found = std::ranges::find_last_if(events, [&](const Event& event) {
            return event.what == what && event.site && analysis.nodeAt(event.site).name == node &&
                   (what != Event::What::Asked ||
                    analysis.preferences()[event.detail].fate != Fate::Lifted);
        });
        document.stepper().setPace(Stepper::Pace::Node);
        document.stepper().goTo(static_cast<Step>(found.begin() - events.begin() + 1));
        document.navigator().revealNamed(node);
        if (!panel || !workspace.showPanel(panel))
            workspace.closePanels();
    };
}

Show converged(const char* name, const char* panel = nullptr)
{
    return [=](Workspace& workspace) {
        workspace.document().stepper().seek(UINT32_MAX);
        workspace.document().navigator().revealNamed(name);
        if (!panel || !workspace.showPanel(panel))
            workspace.closePanels();
    };
}

Show askWhy(const char* value, std::size_t axis)
{
    return [=](Workspace& workspace) {
        converged(value)(workspace);
        const ValueId id = workspace.document().scene()->index().findValue(value);
        if (id)
            workspace.document().finding<Explainer>().ask(
                Question{id, Question::Subject::Size, axis});
    };
}

Show trying(const char* size, std::optional<std::int64_t> number)
{
    return [=](Workspace& workspace) {
        workspace.closePanels();
        std::ignore = workspace.document().trySize(size, number);
    };
}

void tellStory(Workspace& workspace)
{
    workspace.document().stepper().setPace(Stepper::Pace::Story);
    workspace.document().stepper().seek(0);
    workspace.showPanel("story");
}

Tour firstSteps()
{
    return {"first_steps",
            "First steps",
            "Follow a picture through four nodes, and see where each size comes from.",
            {{"This model scores pictures. Data flows from the top down, and each box changes it. "
              "The text under a box tells what comes out: the sort of number, and the size in each "
              "direction."},
             {"Fixpoint works those sizes out one box at a time, without running the model. Here a "
              "filter of 3 by 3 fits 6 times across 8 pixels. The bottom row says so in words.",
              stepTo("find_edges")},
             {"The next box keeps the largest of each 2 by 2 square, so 6 becomes 3. Press F10 to "
              "go on by yourself, and Shift+F10 to go back.",
              stepTo("shrink")},
             {"Where does the 18 come from? Click any size in the graph, and the Why panel "
              "traces it back to the input.",
              askWhy("row", 1)},
             {"The number of pictures is left open, so it shows as a name. Type a number beside "
              "that name in the toolbar, as here, and every size follows.",
              trying("pictures", 5)},
             {"A real model has thousands of such steps, and few tell something. Story lists "
              "those: where each size is born, what the inputs must be, and where the GPU waits. "
              "F10 now goes from one to the next.",
              tellStory}}};
}

Tour brokenAttention()
{
    return {"broken_attention",
            "A broken attention block",
            "The MatMul fails, but the mistake is further up. Find it, and mend it.",
            {{"The red MatMul cannot multiply 16 columns by 12 rows. All that depends on it is "
              "dimmed, so one mistake gives one error."},
             {"The 12 was not made here. Why leads up to the keys, which a Transpose should have "
              "turned.",
              askWhy("k_scaled", 2)},
             {"Problems lists the changes that would mend it, and whether each is sure or a guess. "
              "Press Apply, or Ctrl+. for a sure one.",
              converged("scores", "problems")},
             {"Once it is mended, Debug > Replay This Edit (F7) shows the change spreading, and "
              "Verify (Ctrl+R) runs the result."}}};
}

Tour imageUnet()
{
    return {"image_unet",
            "An image model with open sizes",
            "See a formula on every edge, and which heights and widths it accepts.",
            {{"The height and the width are open, so each edge has a formula. ⌈H/2⌉ is half "
              "the height, rounded up."},
             {"This Concat joins a map that was halved and doubled with one that was not. They fit "
              "only for some sizes, which Requirements lists.",
              converged("skip2", "requirements")},
             {"A width of 30 is tried here, and refused. The banner offers the nearest that fit. "
              "Trying a size changes no file.",
              trying("width", 30)}}};
}

Tour waitingGpu()
{
    using enum Event::What;
    return {"waiting_gpu",
            "Why the GPU waits",
            "See which values stay on the CPU, and which one makes everything wait.",
            {{"On a GPU, the tensors live on the GPU, while the CPU decides what runs next. For "
              "that the CPU needs sizes and counts. Dashed edges are values on the CPU, and solid "
              "ones are on the GPU."},
             {"Shape needs no data, so its result is on the CPU from the start. Arithmetic there "
              "is almost free.",
              stepTo("sizes")},
             {"Constants start on the GPU. This Mul would rather have its constant on the CPU, "
              "beside its other input. Such a wish of a node is called a preference. A constant "
              "can simply be stored there, so the preference is granted.",
              stepTo("double", Asked)},
             {"This Range has a preference too: it must know on the CPU how far to count. But "
              "ReduceMax computes that count on the GPU, from the data, and only constants can be "
              "moved. So the preference is ignored.",
              stepTo("count_steps", Asked, "preferences")},
             {"The CPU then has to wait for the GPU, and copy the count back. That is a read-back. "
              "This panel lists each one with its cause, and offers an edit where one removes it.",
              converged("most", "read-backs")}}};
}

Tour preferenceChain()
{
    using enum Event::What;
    return {"preference_chain",
            "A chain of preferences",
            "Step through five iterations, as constants move to the CPU one by one.",
            {{"A preference is a node's wish to get an input on the CPU, where sizes are cheap to "
              "compute. Granting one can lead to the next, so inference repeats until nothing "
              "changes."},
             {"In the first iteration, or round, this Mul has a size on the CPU, and asks for its "
              "constant there too.",
              stepTo("quadruple", Asked)},
             {"In the second it has both inputs there, so its result moves to the CPU.",
              stepTo("quadruple", Moved)},
             {"Only now does the Add have a reason to ask. Each round moves one more link.",
              stepTo("offset", Asked)},
             {"After five rounds the whole target of the Reshape is on the CPU, and nothing "
              "changes any more. That state is the fixed point.",
              converged("target", "changes")}}};
}

Tour decoderLoop()
{
    return {
        "decoder_loop",
        "A loop with a growing cache",
        "Enter the body, and watch a size grow with every round.",
        {{"A Loop holds a graph of its own, its body. Double-click the Loop to enter it."},
         {"Each round appends one row to the cache, so inside the body that size is not one "
          "number.",
          converged("append")},
         {"Outside, the size is exact again: the prompt, and one row for each of the 16 rounds.",
          converged("decode")}}};
}

} // namespace

std::span<const Tour> tours()
{
    static const std::array all{firstSteps(), brokenAttention(), imageUnet(),
                                waitingGpu(), preferenceChain(), decoderLoop()};
    return all;
}

} // namespace fixpoint

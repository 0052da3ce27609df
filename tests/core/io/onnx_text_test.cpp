#include "core/analysis/numbers/verify.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/io/save.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <random>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Model holding(const Tensor& tensor)
{
    Model model = modelFrom("g () => (w) <float w = {0}> {}");
    model.graphs.edit(Model::mainGraph).initializers.edit().front().tensor = tensor;
    return model;
}

QString lossOf(const Model& model, const std::filesystem::path& path)
{
    return QString::fromStdString(lossOnSaving(model, path).value_or("none"));
}

std::string wellFormedText();

} // namespace

class OnnxTextTest : public QObject {
    Q_OBJECT

private slots:
    void everyElementReadsBackExactly()
    {
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): it must repeat
        for (const DType dtype : allDTypes()) {
            // The parser has no words for the types of 6 bits.
            if (dtype == DType::String || bitWidth(dtype) == 6)
                continue;
            std::string raw(*rawSize({dtype, {4096}}), '\0');
            // No byte is 0x7f or 0xff, since text has only one NaN.
            for (char& byte : raw) {
                byte = static_cast<char>(
                    dtype == DType::Bool ? random() % 2 : random() % 127 + random() % 2 * 128);
            }
            const Model back =
                must(parseModelText(must(modelText(holding(tensorOfRaw(dtype, {4096}, raw))))));
            QVERIFY2(must(rawData(*back.main().initializers->front().tensor)) == raw,
                     toString(dtype).data());
        }
    }

    void extremeFloatsReadBack()
    {
        const std::array reals{0.7071068, -0.0,     1e-45,     1.1e-38,      5e-324,
                               2e-308,    HUGE_VAL, -HUGE_VAL, std::nan(""), 3.4028234e38};
        for (const DType dtype : {DType::Float32, DType::Float64})
            COMPARE_TEXT(errorOf(modelText(holding(tensorOfReals(dtype, {10}, reals)))),
                         "no error");
    }

    void textIsWrittenAsItWasRead()
    {
        const std::string text = wellFormedText();
        COMPARE_TEXT(QString::fromStdString(must(modelText(modelFrom(text)))),
                     QString::fromStdString(text));
    }

    void aWholeNumberCanBeAFloat()
    {
        const Model model = modelFrom("g (float x) => (y) { y = Elu <alpha: float = 2> (x) }");
        QVERIFY(must(verify(model, {}, context())).passed());
    }

    void aSyntaxErrorGivesItsPlace()
    {
        COMPARE_TEXT(
            errorOf(parseModelText("")),
            "it is not valid ONNX text at line 1 column 1: Identifier expected but not found.");
    }

    void integersMustFitTheirType()
    {
        VERIFY_CONTAINS(errorOf(parseModelText(R"(<ir_version: 8, opset_import: ["" : 17]>
            g () => (y) { y = Constant <value = uint8[2] {1, 300}> () })")),
                        "300 is out of the range of uint8");
    }

    void droppedCommentsAreAnnounced()
    {
        const TemporaryFolder folder;
        const std::string text = R"(<ir_version: 8, opset_import: ["" : 17]>
            g (float "#1") => (y) { y = Neg ("#1") })";
        must(writeFile(folder / "plain.onnxtxt", text));
        must(writeFile(folder / "noted.onnxtxt", text + " # a 5\" disk"));
        const Model plain = must(loadModel(folder / "plain.onnxtxt"));
        const Model noted = must(loadModel(folder / "noted.onnxtxt"));
        COMPARE_TEXT(lossOf(plain, folder / "plain.onnxtxt"), "none");
        COMPARE_TEXT(lossOf(noted, folder / "m.onnx"),
                     "The comments of 'noted.onnxtxt' are not carried over.");
        for (const Model& model : {plain, noted})
            COMPARE_TEXT(lossOf(model, folder / "noted.onnxtxt"),
                         "Saving over 'noted.onnxtxt' drops its comments.");
        must(saveModel(noted, folder / "noted.onnxtxt"));
        COMPARE_TEXT(lossOf(noted, folder / "noted.onnxtxt"), "none");
    }

    void remarksAreLeftOutWithAWarning()
    {
        const TemporaryFolder folder;
        const Model plain = example("decoder_loop");
        Model documented = plain;
        documented.nodes.edit(NodeId{0}).otherFields += "\x32\x03why";
        Model oddlyNamed = plain;
        oddlyNamed.graphs.edit(GraphId{1}).name = "while/body:0";
        COMPARE_TEXT(lossOf(modelFrom(must(modelText(plain))), folder / "m.onnxtxt"), "none");
        for (const Model& model : {documented, oddlyNamed}) {
            VERIFY_CONTAINS(lossOf(model, folder / "m.onnxtxt"), "leaves out the doc strings");
            VERIFY_CONTAINS(errorOf(modelText(model)), "cannot hold this model exactly");
            must(saveModel(model, folder / "m.onnxtxt"));
            COMPARE_TEXT(wiringOf(must(loadModel(folder / "m.onnxtxt"))), wiringOf(plain));
        }
    }
};

namespace {

/// It follows the class, since moc loses its way in it.
std::string wellFormedText()
{
    return R"text(<
   ir_version: 10,
   opset_import: ["" : 17, "d" : 1],
   metadata_props: ["say \"#\"": "a\\b"]
>
"my graph" (float["a + b",?,3] "float", seq(int64[]) s, map(string, double) m) => (y)
   <string[2] "/t:0" = {"", "a"},
    bool flag>
{
   [map_1] y, "" = d.F:v2 <k: float = 2.0, ks: floats = [0.7071068, 1e-07], e: ints = []> ("float", "")
}

<
   domain: "d",
   overload: "v2",
   opset_import: ["" : 17]
>
F <e, k: float = 0.5> (a) => (b)
   <float[2] b>
{
   b = LeakyRelu <alpha: float = @k> (a)
}
)text";
}

} // namespace

FIXPOINT_SUITE(OnnxTextTest)
#include "onnx_text_test.moc"

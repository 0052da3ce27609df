#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class ContainerTest : public QObject {
    Q_OBJECT

private slots:
    void sequences_data()
    {
        addRuleColumns();
        addRule("items keep their own types", 17, "(float[N,3] a, float[N,5] b) <int64 i = {-1}>",
                "s = SequenceConstruct (a, b) y = SequenceAt (s, i)", "y: float32[N, 5]");
        addRule("an unknown position gives what all share", 17,
                "(float[N,3] a, float[N,5] b, int64 i)",
                "s = SequenceConstruct (a, b) y = SequenceAt (s, i)", "y: float32[N, ?]");
        addRule("a position past the end", 17, "(float[3] a) <int64 i = {1}>",
                "s = SequenceConstruct (a) y = SequenceAt (s, i)",
                "error: SequenceAt with output 'y': the length of the sequence is 1, but must "
                "be at least what position 1 needs, which is 2");
        addRule("the least position", 17, "(float[3] a) <int64 i = {-9223372036854775808}>",
                "s = SequenceConstruct (a) y = SequenceAt (s, i)",
                "error: SequenceAt with output 'y': the length of the sequence is 1, but must "
                "be at least what position -9223372036854775808 needs, which is "
                "9223372036854775807");
        addRule("insert and erase", 17, "(float[2] a, float[3] b, float[N] c) <int64 i = {0}>",
                "s = SequenceConstruct (a, b) t = SequenceInsert (s, c, i) u = SequenceErase "
                "(t) y = ConcatFromSequence <axis = 0> (u)",
                "y: float32[N + 2]");
        addRule("insert into an empty sequence", 17, "(int64[N] a)",
                "s = SequenceEmpty <dtype = 7> () t = SequenceInsert (s, a) y = "
                "ConcatFromSequence <axis = -1, new_axis = 1> (t)",
                "y: int64[N, 1]");
        addRule("insert needs the element type", 17, "(int64[2] a)",
                "s = SequenceEmpty () y = SequenceInsert (s, a)",
                "error: SequenceInsert with output 'y': the sequence holds float32, but the new"
                " item is int64");
        addRule("nothing to erase", 17, "(float[2] a)",
                "s = SequenceEmpty () y = SequenceErase (s)",
                "error: SequenceErase with output 'y': the length of the sequence is 0, but "
                "must be at least what position -1 needs, which is 1");
        addRule("slices count the axis", 17, "(float[N,3] x)",
                "s = SplitToSequence (x) y = SequenceLength (s)", "y: int64[] = N");
        addRule("slices lose the axis", 17, "(float[N,3] x)",
                "s = SplitToSequence <keepdims = 0> (x) y = ConcatFromSequence <axis = 1, "
                "new_axis = 1> (s)",
                "y: float32[3, N]");
        addRule("the last chunk is shorter", 17, "(float[N,7] x) <int64 k = {3}, int64 i = {2}>",
                "s = SplitToSequence <axis = 1> (x, k) y = SequenceAt (s, i)", "y: float32[N, 1]");
        addRule("chunks of a named size may differ", 17, "(float[N,7] x) <int64 k = {3}>",
                "y = SplitToSequence (x, k)", "y: sequence<float32[?, 7]>");
        addRule("chunks of no size", 17, "(float[6] x) <int64 k = {0}>",
                "y = SplitToSequence (x, k)",
                "error: SplitToSequence with output 'y': the size of a chunk is 0, but must be "
                "at least 1");
        addRule("parts must add up", 17, "(float[6] x) <int64[2] k = {1, 2}>",
                "y = SplitToSequence (x, k)",
                "error: SplitToSequence with output 'y': the sum of split is 3, but must equal "
                "axis 0 of input 0 (input), which is 6");
        addRule("stacked sizes keep their contents", 17, "(int64 u) <int64 a = {4}, int64 b = {6}>",
                "s = SequenceConstruct (a, b) y = ConcatFromSequence <axis = 0, new_axis = 1> "
                "(s)",
                "y: int64[2] = [4, 6]");
        addRule("items must agree to be joined", 17, "(float[2,3] a, float[2,4] b)",
                "s = SequenceConstruct (a, b) y = ConcatFromSequence <axis = 0> (s)",
                "error: ConcatFromSequence with output 'y': axis 1 of item 1 is 4, but must "
                "equal that of the items before it, which is 3");
    }

    void sequences() { checkRule(); }

    void optionals_data()
    {
        addRuleColumns();
        addRule("an optional gives back its value", 18, "(float[N] x)",
                "o = Optional (x) y = OptionalGetElement (o)", "y: float32[N]");
        addRule("a full optional", 15, "(float[N] x)",
                "o = Optional (x) y = OptionalHasElement (o)", "y: bool[] = true");
        addRule("an absent input has no element", 18, "(float[N] x)", "y = OptionalHasElement ()",
                "y: bool[] = false");
        addRule("an optional needs a type", 18, "(float[N] x)", "y = Optional ()",
                "error: Optional with output 'y': it needs an input or the attribute type");
    }

    void optionals() { checkRule(); }

    void strings_data()
    {
        addRuleColumns();
        addRule("StringConcat broadcasts", 20, "(string[N,1] a, string[3] b)",
                "y = StringConcat (a, b)", "y: string[N, 3]");
        addRule("RegexFullMatch", 20, "(string[N,2] x)",
                R"(y = RegexFullMatch <pattern = "a"> (x))", "y: bool[N, 2]");
        addRule("StringSplit", 20, "(string[N] x)", "y, n = StringSplit (x)",
                "y: string[N, y:1]; n: int64[N]");
        addRule("without stop words all strings stay", 20, "(string[1,N] x)",
                "y = StringNormalizer (x)", "y: string[1, N]");
        addRule("stop words drop some", 20, "(string[N] x)",
                R"(y = StringNormalizer <stopwords = ["a"]> (x))", "y: string[y:0]");
        addRule("TfIdfVectorizer", 20, "(int64[N,6] x)",
                R"(y = TfIdfVectorizer <mode = "TF", min_gram_length = 1, max_gram_length = 1, )"
                "max_skip_count = 0, ngram_counts = [0], ngram_indexes = [4, 1], pool_int64s = "
                "[2, 3]> (x)",
                "y: float32[N, 5]");
    }

    void strings() { checkRule(); }

    void features_data()
    {
        addRuleColumns();
        addRule("a vector's features form a row", 17, "(float[5] x, int64[N,2] i)",
                "y = ai.onnx.ml.ArrayFeatureExtractor (x, i)", "y: float32[1, 2*N]");
        addRule("features of each row", 17, "(float[N,5] x) <int64[2] i = {0, 4}>",
                "y = ai.onnx.ml.ArrayFeatureExtractor (x, i)", "y: float32[N, 2]");
        addRule("CategoryMapper", 17, "(string[N] x)",
                R"(y = ai.onnx.ml.CategoryMapper <cats_strings = ["a"], cats_int64s = [1]> (x))",
                "y: int64[N]");
        addRule("LabelEncoder", 17, "(int64[N] x)",
                "y = ai.onnx.ml.LabelEncoder <keys_int64s = [1], values_floats = [2.0]> (x)",
                "y: float32[N]");
        addRule("LabelEncoder needs its keys' type", 17, "(float[N] x)",
                "y = ai.onnx.ml.LabelEncoder <keys_int64s = [1], values_floats = [2.0]> (x)",
                "error: LabelEncoder with output 'y': the input has float32, but keys_int64s "
                "lists int64");
        addRule("DictVectorizer", 17, "(map(string, float) x)",
                R"(y = ai.onnx.ml.DictVectorizer <string_vocabulary = ["a", "b"]> (x))",
                "y: float32[1, 2]");
        addRule("CastMap", 17, "(map(int64, float) x)",
                R"(y = ai.onnx.ml.CastMap <cast_to = "TO_INT64", map_form = "SPARSE", max_map = )"
                "5> (x)",
                "y: int64[1, 5]");
        addRule("FeatureVectorizer", 17, "(float[N,2] a, float[N,3] b)",
                "y = ai.onnx.ml.FeatureVectorizer <inputdimensions = [2, 4]> (a, b)",
                "y: float32[N, 6]");
        addRule("OneHotEncoder", 17, "(int64[N,1] x)",
                "y = ai.onnx.ml.OneHotEncoder <cats_int64s = [0, 1, 2]> (x)",
                "y: float32[N, 1, 3]");
        addRule("Scaler gives floats", 17, "(int64[N,2] x)",
                "y = ai.onnx.ml.Scaler <scale = [1.0, 2.0], offset = [0.0, 0.0]> (x)",
                "y: float32[N, 2]");
        addRule("ZipMap", 17, "(float[N,2] x)",
                "z = ai.onnx.ml.ZipMap <classlabels_int64s = [0, 1]> (x)",
                "z: sequence<map<int64, float32[...]>>");
        addRule("ZipMap needs a score for each label", 17, "(float[N,3] x)",
                "z = ai.onnx.ml.ZipMap <classlabels_int64s = [0, 1]> (x)",
                "error: ZipMap with output 'z': the number of scores in a row is 3, but must "
                "equal the number of labels, which is 2");
    }

    void features() { checkRule(); }

    void predictors_data()
    {
        addRuleColumns();
        addRule("one function scores two classes", 17, "(float[N,2] x)",
                "y, z = ai.onnx.ml.LinearClassifier <coefficients = [1.0, 2.0], intercepts = "
                R"([0.0], classlabels_strings = ["a", "b"]> (x))",
                "y: string[N]; z: float32[N, 2]");
        addRule("a vector is one sample", 17, "(float[2] x)",
                "y = ai.onnx.ml.LinearRegressor <coefficients = [1.0, 2.0, 3.0, 4.0], targets ="
                " 2> (x)",
                "y: float32[1, 2]");
        addRule("too many features", 17, "(float[N,3] x)",
                "y = ai.onnx.ml.LinearRegressor <coefficients = [1.0, 2.0]> (x)",
                "error: LinearRegressor with output 'y': the number of features is 3, but must "
                "equal the length of a row of coefficients, which is 2");
        addRule("a score for each pair of classes", 17, "(float[N,1] x)",
                "y, z = ai.onnx.ml.SVMClassifier <classlabels_ints = [0, 1, 2, 3], "
                "vectors_per_class = [1, 1, 1, 1], support_vectors = [1.0, 2.0, 3.0, 4.0], rho "
                "= [0.0, 0.0, 0.0, 0.0, 0.0, 0.0], kernel_params = [1.0, 0.0, 1.0], "
                "coefficients = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]> "
                "(x)",
                "y: int64[N]; z: float32[N, 6]");
        addRule("one pair has two scores", 17, "(float[N,1] x)",
                "y, z = ai.onnx.ml.SVMClassifier <classlabels_ints = [0, 1], vectors_per_class "
                "= [1, 1], support_vectors = [1.0, 2.0], rho = [0.0], kernel_params = [1.0, "
                "0.0, 1.0], coefficients = [1.0, 1.0]> (x)",
                "y: int64[N]; z: float32[N, 2]");
        addRule("SVMRegressor", 17, "(float[N,2] x)",
                "y = ai.onnx.ml.SVMRegressor <coefficients = [1.0, 2.0], rho = [0.0], "
                "kernel_params = [1.0, 0.0, 1.0]> (x)",
                "y: float32[N, 1]");
        addRule("a leaf tests no feature", 17, "(float[N,2] x)",
                R"(y = ai.onnx.ml.TreeEnsembleRegressor <n_targets = 3, nodes_modes = ["LEAF"], )"
                "nodes_featureids = [7], nodes_nodeids = [0], nodes_treeids = [0], nodes_values"
                " = [0.0], nodes_truenodeids = [0], nodes_falsenodeids = [0], target_ids = [0],"
                " target_nodeids = [0], target_treeids = [0], target_weights = [1.0]> (x)",
                "y: float32[N, 3]");
        addRule("trees need their features", 17, "(float[N,2] x)",
                "y, z = ai.onnx.ml.TreeEnsembleClassifier <classlabels_int64s = [0, 1], "
                R"(nodes_modes = ["BRANCH_LT"], nodes_featureids = [3]> (x))",
                "error: TreeEnsembleClassifier with output 'y': the number of features is 2, "
                "but must be at least the number that the trees test, which is 4");
    }

    void predictors() { checkRule(); }
};

FIXPOINT_SUITE(ContainerTest)
#include "container_test.moc"

#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class ConvolutionTest : public QObject {
    Q_OBJECT

private slots:
    void rules_data()
    {
        addRuleColumns();
        addRule("Conv keeps a ResNet's height short", 17,
                "(float[N,3,H,224] x, float[8,3,7,7] v, float[8,8,3,3] w)",
                "a = Conv <strides = [2,2], pads = [3,3,3,3]> (x, v) "
                "b = MaxPool <kernel_shape = [3,3], strides = [2,2], pads = [1,1,1,1]> (a) "
                "c = Conv <strides = [2,2], pads = [1,1,1,1]> (b, w) "
                "d = Conv <strides = [2,2], pads = [1,1,1,1]> (c, w) "
                "y = Conv <strides = [2,2], pads = [1,1,1,1]> (d, w)",
                "y: float32[N, 8, (H + 31)//32, 7]");
        addRule("Conv with groups and dilation", 17, "(float[N,6,L] x, float[4,3,3] w, float[4] b)",
                "y = Conv <group = 2, dilations = [2]> (x, w, b)",
                "y: float32[N, 4, L - 4]; requires L >= 5");
        addRule("Conv with SAME padding", 17, "(float[1,2,L] x, float[4,2,5] w)",
                "y = Conv <auto_pad = \"SAME_LOWER\", strides = [3]> (x, w)",
                "y: float32[1, 4, (L + 2)//3]");
        addRule("Conv with an empty auto_pad", 17, "(float[1,2,5] x, float[4,2,3] w)",
                "y = Conv <auto_pad = \"\"> (x, w)", "y: float32[1, 4, 3]");
        addRule("Conv takes its rank from the weights", 17, "(float[] x, float[4,2,3,3] w)",
                "y = Conv (x, w)", "y: float32[?, 4, ?, ?]");
        addRule("Conv takes a bias of any shape", 17,
                "(float[1,2,5] x, float[4,2,3] w, float[1,4,1] b)", "y = Conv (x, w, b)",
                "y: float32[1, 4, 3]");
        addRule("Conv with too many channels", 17, "(float[1,6,8] x, float[4,2,3] w)",
                "y = Conv <group = 2> (x, w)",
                "error: Conv with output 'y': the number of input channels is 6, but must equal "
                "what the weights are for (2 groups of 2), which is 4");
        addRule("Conv with too small an input", 17, "(float[1,2,2] x, float[4,2,5] w)",
                "y = Conv <pads = [1,1]> (x, w)",
                "error: Conv with output 'y': axis 2 of input 0 (X) with its padding is 4, but "
                "must be at least the kernel's size, which is 5");
        addRule("Conv with a stride of 0", 17, "(float[1,2,8] x, float[4,2,3] w)",
                "y = Conv <strides = [0]> (x, w)",
                "error: Conv with output 'y': an entry of strides is 0, but must be at least 1");
        addRule("Conv with too few pads", 17, "(float[1,2,8] x, float[4,2,3] w)",
                "y = Conv <pads = [1]> (x, w)",
                "error: Conv with output 'y': pads has 1 value, but must have 2: two for each "
                "spatial axis");
        addRule(
            "Conv with two kinds of padding", 17, "(float[1,2,8] x, float[4,2,3] w)",
            "y = Conv <auto_pad = \"VALID\", pads = [1,1]> (x, w)",
            "error: Conv with output 'y': it has both auto_pad and pads, but may have only one");
        addRule("QLinearConv with a scale for each filter", 17,
                "(uint8[N,2,8] x, float s, uint8 z, uint8[4,2,3] w, float[4] t, uint8[4] u)",
                "y = QLinearConv (x, s, z, w, t, u, s, z)", "y: uint8[N, 4, 6]");
        addRule("ConvInteger gives int32", 17, "(uint8[N,2,8] x, uint8[4,2,3] w)",
                "y = ConvInteger (x, w)", "y: int32[N, 4, 6]");
        addRule("ConvTranspose doubles", 17, "(float[N,4,L] x, float[4,3,3] w)",
                "y = ConvTranspose <group = 2, strides = [2], pads = [1,1], output_padding = [1]> "
                "(x, w)",
                "y: float32[N, 6, 2*L]");
        addRule("ConvTranspose with SAME and a small kernel", 17,
                "(float[1,4,5] x, float[4,3,1] w)",
                "y = ConvTranspose <auto_pad = \"SAME_UPPER\", strides = [3]> (x, w)",
                "y: float32[1, 3, 13]");
        addRule("ConvTranspose with output_shape", 17, "(float[1,4,5] x, float[4,3,3] w)",
                "y = ConvTranspose <strides = [2], output_shape = [10]> (x, w)",
                "y: float32[1, 3, 10]");
        addRule("DeformConv", 22,
                "(float[N,2,5,5] x, float[4,2,3,3] w, float[N,18,3,3] o, float[N,9,3,3] m)",
                "y = DeformConv (x, w, o, , m)", "y: float32[N, 4, 3, 3]");
        addRule("CausalConvWithState", 27, "(float[B,8,L] x, float[8,1,4] w)",
                "y, s = CausalConvWithState (x, w)", "y: float32[B, 8, L]; s: float32[B, 8, 3]");
        addRule("Col2Im", 18, "(float[N,12,9] x) <int64[2] i = {4,4}, int64[2] b = {2,2}>",
                "y = Col2Im (x, i, b)", "y: float32[N, 3, 4, 4]");
        addRule("Col2Im with too few blocks", 18,
                "(float[1,12,8] x) <int64[2] i = {4,4}, int64[2] b = {2,2}>",
                "y = Col2Im (x, i, b)",
                "error: Col2Im with output 'y': axis 2 of input 0 (input) is 8, but must equal the "
                "number of blocks in the image, which is 9");
        addRule("MaxPool halves", 17, "(float[N,C,L] x)",
                "y, i = MaxPool <kernel_shape = [2], strides = [2]> (x)",
                "y: float32[N, C, max(L//2, 1)]; i: int64[N, C, max(L//2, 1)]");
        addRule("MaxPool rounds up", 17, "(float[N,C,L] x)",
                "y = MaxPool <kernel_shape = [2], strides = [2], ceil_mode = 1> (x)",
                "y: float32[N, C, (L + 1)//2]");
        addRule("MaxPool drops a window that starts in the padding", 17, "(float[1,1,5] x)",
                "y = MaxPool <kernel_shape = [2], strides = [2], pads = [1,1], ceil_mode = 1> (x)",
                "y: float32[1, 1, 3]");
        addRule("MaxPool lets a window overhang", 17, "(float[1,1,1] x)",
                "y = MaxPool <kernel_shape = [2], strides = [2]> (x)", "y: float32[1, 1, 1]");
        addRule("MaxPool may leave nothing", 17, "(float[1,1,2] x)",
                "y = MaxPool <kernel_shape = [3]> (x)", "y: float32[1, 1, 0]");
        addRule("MaxPool with a window of padding alone", 17, "(float[1,1,5] x)",
                "y = MaxPool <kernel_shape = [2], pads = [2,0]> (x)",
                "error: MaxPool with output 'y': axis 2 of the input is padded by 2, but that must "
                "be less than the kernel's size, which is 2");
        addRule("AveragePool with too large a kernel", 17, "(float[1,1,4] x)",
                "y = AveragePool <kernel_shape = [7]> (x)",
                "error: AveragePool with output 'y': axis 2 of the input is 4, but must be at "
                "least the kernel's size, which is 7");
        addRule(
            "AveragePool with SAME padding", 17, "(float[1,1,L] x)",
            "y = AveragePool <kernel_shape = [3], strides = [2], auto_pad = \"SAME_UPPER\"> (x)",
            "y: float32[1, 1, (L + 1)//2]");
        addRule("GlobalAveragePool", 17, "(float[N,C,H,W] x)", "y = GlobalAveragePool (x)",
                "y: float32[N, C, 1, 1]");
        addRule("MaxUnpool", 17, "(float[N,C,H,3] x, int64[N,C,H,3] i)",
                "y = MaxUnpool <kernel_shape = [2,2], strides = [2,2]> (x, i)",
                "y: float32[N, C, 2*H, 6]");
        addRule("MaxUnpool with a short output_shape", 17,
                "(float[1,1,2] x, int64[1,1,2] i) <int64[1] s = {4}>",
                "y = MaxUnpool <kernel_shape = [2]> (x, i, s)",
                "error: MaxUnpool with output 'y': the length of input 2 (output_shape) is 1, but "
                "must equal the input's rank, which is 3");
        addRule("RoiAlign", 17, "(float[N,C,H,W] x, float[R,4] r, int64[R] b)",
                "y = RoiAlign <output_height = 7, output_width = 5> (x, r, b)",
                "y: float32[R, C, 7, 5]");
        addRule("MaxRoiPool", 17, "(float[N,C,H,W] x, float[R,5] r)",
                "y = MaxRoiPool <pooled_shape = [2,3]> (x, r)", "y: float32[R, C, 2, 3]");
    }

    void rules() { checkRule(); }
};

FIXPOINT_SUITE(ConvolutionTest)
#include "convolution_test.moc"

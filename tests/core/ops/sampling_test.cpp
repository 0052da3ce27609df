#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class SamplingTest : public QObject {
    Q_OBJECT

private slots:
    void rules_data()
    {
        addRuleColumns();
        addRule("Resize multiplies in float32", 17,
                "(float[N,1,10,W] x) <float[4] s = {1,1,0.7,1.5}>", "y = Resize (x, , s)",
                "y: float32[N, 1, 7, 3*W//2]");
        addRule("Resize finds the fraction of a scale", 17,
                "(float[H,W] x) <float[2] s = {0.7,0.33333334}>", "y = Resize (x, , s)",
                "y: float32[7*H//10, W//3]");
        addRule("Resize names a size whose scale falls short", 17,
                "(float[H,W] x) <float[2] s = {1,1.3}>", "y = Resize (x, , s)",
                "y: float32[H, y:1]");
        addRule("Resize takes a mode of another opset", 13, "(float[H,W] x) <float[2] s = {1,2}>",
                R"(y = Resize <coordinate_transformation_mode = "half_pixel_symmetric"> (x, , s))",
                "y: float32[H, 2*W]");
        addRule("GridSample's modes were renamed", 20, "(float[1,1,3,3] x, float[1,2,2,2] g)",
                R"(y = GridSample <mode = "bilinear"> (x, g))",
                "error: GridSample with output 'y': mode is 'bilinear', but must be one of linear, "
                "nearest, cubic");
        addRule("Resize with unknown scales keeps the other axes", 18,
                "(float[N,3,H,W] x, float[2] s)", "y = Resize <axes = [2,3]> (x, , s)",
                "y: float32[N, 3, y:2, y:3]");
        addRule("Resize with empty scales", 11,
                "(float[1,3,H,W] x) <float[0] e = {}, int64[4] s = {1,3,8,9}>",
                "y = Resize (x, e, e, s)", "y: float32[1, 3, 8, 9]");
        addRule("Resize keeps the aspect ratio", 18, "(float[N,3,20,30] x) <int64[2] s = {10,10}>",
                "y = Resize <axes = [2,3], keep_aspect_ratio_policy = \"not_larger\"> (x, , , s)",
                "y: float32[N, 3, 7, 10]");
        addRule("Resize in opset 10", 10, "(float[1,3,H,W] x) <float[4] s = {1,1,2,0.5}>",
                "y = Resize (x, s)", "y: float32[1, 3, 2*H, W//2]");
        addRule("Resize with too few scales", 17, "(float[1,3,4,4] x) <float[2] s = {2,2}>",
                "y = Resize (x, , s)",
                "error: Resize with output 'y': the length of input 2 (scales) is 2, but must "
                "equal the input's rank, which is 4");
        addRule("Resize with a negative scale", 17, "(float[4] x) <float[1] s = {-2}>",
                "y = Resize (x, , s)",
                "error: Resize with output 'y': a scale is -2, but must be a number above 0");
        addRule("Resize to nothing", 17, "(float[4] x) <int64[1] s = {0}>", "y = Resize (x, , , s)",
                "error: Resize with output 'y': axis 0 of input 0 (X) is 4, and cannot be resized "
                "to 0");
        addRule("Resize with scales and sizes", 17,
                "(float[4] x) <float[1] f = {2}, int64[1] s = {8}>", "y = Resize (x, , f, s)",
                "error: Resize with output 'y': it has both scales and sizes, but one of them must "
                "be left out or empty");
        addRule("Resize with neither", 17, "(float[4] x)", "y = Resize (x)",
                "error: Resize with output 'y': it needs either scales or sizes");
        addRule("Upsample with an attribute", 7, "(float[N,3,H,5] x)",
                "y = Upsample <scales = [1.0,1.0,2.0,1.5]> (x)", "y: float32[N, 3, 2*H, 7]");
        addRule("Upsample does not shrink", 9, "(float[4] x) <float[1] s = {0.5}>",
                "y = Upsample (x, s)",
                "error: Upsample with output 'y': a scale is 0.5, but must be at least 1");
        addRule("GridSample", 20, "(float[N,C,H,W] x, float[N,P,Q,2] g)", "y = GridSample (x, g)",
                "y: float32[N, C, P, Q]");
        addRule("AffineGrid", 20, "(float[2,2,3] t) <int64[4] s = {2,3,5,6}>",
                "y = AffineGrid (t, s)", "y: float32[2, 5, 6, 2]");
        addRule("DFT of a real signal", 20, "(float[B,L,1] x)", "y = DFT <onesided = 1> (x)",
                "y: float32[B, L//2 + 1, 2]");
        addRule("DFT back to a real signal", 20, "(float[B,9,2] x)",
                "y = DFT <onesided = 1, inverse = 1> (x)", "y: float32[B, 16, 1]");
        addRule("DFT along the last axis", 17, "(float[1,8,2] x)", "y = DFT <axis = 2> (x)",
                "error: DFT with output 'y': axis is 2, but the last axis holds the real and "
                "imaginary parts");
        addRule("STFT", 17, "(float[B,L,1] x, float[400] w) <int64 s = {100}>",
                "y = STFT (x, s, w)", "y: float32[B, L//100 - 3, 201, 2]; requires L >= 400");
        addRule("STFT with a step of 0", 17, "(float[1,64,1] x, float[8] w) <int64 s = {0}>",
                "y = STFT (x, s, w)",
                "error: STFT with output 'y': input 1 (frame_step) is 0, but must be at least 1");
        addRule("HannWindow", 17, "() <int64 n = {10}>",
                "y = HannWindow <output_datatype = 11> (n)", "y: float64[10]");
        addRule(
            "MelWeightMatrix", 17,
            "() <int64 m = {8}, int64 n = {16}, int64 r = {8192}, float a = {0}, float b = {4096}>",
            "y = MelWeightMatrix (m, n, r, a, b)", "y: float32[9, 8]");
    }

    void rules() { checkRule(); }
};

FIXPOINT_SUITE(SamplingTest)
#include "sampling_test.moc"

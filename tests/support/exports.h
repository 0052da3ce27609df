#pragma once

#include "core/ir/model.h"

// Small models in the forms that exporters give to large ones.

namespace fixpoint::test {

enum class DecoderForm {
    WithMaskAndPositions,
    /// It counts its tokens by the length of its cache, as Whisper does.
    CountsByCache,
    /// The same, as both branches of an If, with keys from an encoder.
    Merged,
};

/// One layer of attention over a vocabulary of 8, with a cache of open length.
Model smallDecoder(DecoderForm form);

/// A position code of sines, windows in six axes, and a mask of int64.
Model windowedDetector();
/// Four axes, static sizes and opset 13, without Sin, Cos or int64.
inline constexpr std::string_view smallAccelerator =
    "version 2\ntitle the chip\nopsets 13-13\nrank 4\nstatic\ntypes float32,int32,bool\n"
    "Add\nCast\nConcat\nDiv\nEqual\nGather\nGreater\nLess\nMatMul\nMul\nPad\nPow\nReduceMean\n"
    "Reshape\nSlice\nSoftmax\nSqrt\nSub\nTranspose\nWhere\n";

/// A vision transformer's front for 2 by 2 patches of 2 by 2 pixels, with an input of that side.
Model patchEmbedding(int side);

} // namespace fixpoint::test

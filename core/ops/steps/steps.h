#pragma once

// How operators changed between opsets, for the `steps` of their traits. Each group is one file
// of this folder, and opset_step.h says how to write one. Those that start with "define" are for
// the trait `definition`.

namespace fixpoint {

class OpsetStep;

namespace steps {

// arithmetic_steps.cpp
void arithmetic(OpsetStep& node);
void logic(OpsetStep& node);
void power(OpsetStep& node);
void equal(OpsetStep& node);
void ordering(OpsetStep& node);
void isNaN(OpsetStep& node);
void extreme(OpsetStep& node);
void sum(OpsetStep& node);
void mean(OpsetStep& node);
void gemm(OpsetStep& node);

// einsum_steps.cpp
void einsum(OpsetStep& node);
void defineEinsum(OpsetStep& node);

// activation_steps.cpp
void softmax(OpsetStep& node);
void clip(OpsetStep& node);
void relu(OpsetStep& node);
void parametricRelu(OpsetStep& node);
void thresholdedRelu(OpsetStep& node);
void dropout(OpsetStep& node);
void swiGlu(OpsetStep& node);
void defineSoftplus(OpsetStep& node);

// data_steps.cpp
void cast(OpsetStep& node);
void castLike(OpsetStep& node);
void constant(OpsetStep& node);
void constantOfShape(OpsetStep& node);
void quantize(OpsetStep& node);
void dequantize(OpsetStep& node);

// reduction_steps.cpp
void reduce(OpsetStep& node);
void reduceToExtreme(OpsetStep& node);
void indexOfExtreme(OpsetStep& node);
void topK(OpsetStep& node);
void defineReduceLogSumExp(OpsetStep& node);

// shape_steps.cpp
/// For an operator whose `axis` or `axes` may count from the back only since opset 11.
void negativeAxes(OpsetStep& node);
void shape(OpsetStep& node);
void reshape(OpsetStep& node);
void unsqueeze(OpsetStep& node);
void tile(OpsetStep& node);
void depthToSpace(OpsetStep& node);
void trilu(OpsetStep& node);
void defineTrilu(OpsetStep& node);

// slicing_steps.cpp
void slice(OpsetStep& node);
void split(OpsetStep& node);
void concat(OpsetStep& node);
void pad(OpsetStep& node);
void gather(OpsetStep& node);
void scatter(OpsetStep& node);
void scatterElements(OpsetStep& node);
void indexTuples(OpsetStep& node);

// normalization_steps.cpp
void batchNormalization(OpsetStep& node);
void groupNormalization(OpsetStep& node);
void layerNormalization(OpsetStep& node);
void rmsNormalization(OpsetStep& node);
void defineGroupNormalization(OpsetStep& node);
void defineLayerNormalization(OpsetStep& node);
void defineRmsNormalization(OpsetStep& node);
void defineMeanVarianceNormalization(OpsetStep& node);

// attention_definition.cpp
void defineAttention(OpsetStep& node);

// pooling_steps.cpp
void maxPool(OpsetStep& node);
void averagePool(OpsetStep& node);
void lpPool(OpsetStep& node);
void roiAlign(OpsetStep& node);

// resize_steps.cpp
void resize(OpsetStep& node);
void upsample(OpsetStep& node);
void gridSample(OpsetStep& node);

// sequential_steps.cpp
void recurrent(OpsetStep& node);
void attention(OpsetStep& node);
void dft(OpsetStep& node);
void hammingWindow(OpsetStep& node);

// control_steps.cpp
void branch(OpsetStep& node);
void scan(OpsetStep& node);

// retired_steps.cpp
void affine(OpsetStep& node);
void crop(OpsetStep& node);
void dynamicSlice(OpsetStep& node);
void imageScaler(OpsetStep& node);
void parametricSoftplus(OpsetStep& node);
void scale(OpsetStep& node);
void scaledTanh(OpsetStep& node);

} // namespace steps
} // namespace fixpoint

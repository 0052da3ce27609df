"""Writes a built-in target from the Markdown table that its maker publishes.

The names and the element types are read from the table. Its notes in words are written out here.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TARGETS = Path(__file__).parents[2] / "resources" / "targets"


@dataclass(frozen=True)
class Maker:
    source: str
    header: list[str]
    limits: dict[str, str]


POOL = "X:rank4,rank5 dilations:1"
REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]
TENSORRT = Maker(
    "docs/operators.md of onnx-tensorrt",
    ["title TensorRT 10.15", "opsets 9-24", "rank 8"],
    {f"Reduce{name}": "axes:constant" for name in REDUCTIONS}
    | {
        "Attention": "Q:rank4 K:rank4 V:rank4 attn_mask:rank4 past_key:absent past_value:absent "
        "nonpad_kv_seqlen:absent present_key:absent present_value:absent qk_matmul_output:absent "
        "qk_matmul_output_mode:0 softcap:0",
        "AveragePool": POOL,
        "CumSum": "axis:constant",
        "DeformConv": "X:rank3,rank4",
        "DequantizeLinear": "x_zero_point:0",
        "Dropout": "training_mode:0",
        "GridSample": "X:rank4",
        "LayerNormalization": "Mean:absent InvStdDev:absent",
        "LpPool": "dilations:1",
        "LSTM": "input_forget:0 layout:0",
        "MaxPool": f"{POOL} Indices:absent",
        "OneHot": "depth:constant",
        "QuantizeLinear": "y_zero_point:0",
        # The parser also takes the cubic mode, which the table leaves out.
        "Resize": "antialias:0 keep_aspect_ratio_policy:stretch coordinate_transformation_mode:"
        "half_pixel,pytorch_half_pixel,tf_half_pixel_for_nn,asymmetric,align_corners",
        "ScatterND": "reduction:none",
        "Squeeze": "axes:constant",
        "STFT": "frame_step:constant window:constant",
        "TensorScatter": "past_cache:rank4 update:rank4 axis:-2",
        "TopK": "sorted:1 K:0..3839",
        "Unsqueeze": "axes:constant",
    },
)
CORE_ML = Maker(
    "coreml_supported_mlprogram_ops.md of ONNX Runtime",
    ["title Core ML through ONNX Runtime", "opsets 7-", "rank 5", "folds"],
    {name: "X:rank4" for name in ("AveragePool", "GlobalAveragePool", "GlobalMaxPool", "MaxPool")}
    | {
        "Conv": "X:rank3,rank4 B:constant",
        "ConvTranspose": "W:constant B:constant auto_pad!=SAME_UPPER,SAME_LOWER "
        "output_shape:absent output_padding:0",
        "GatherND": "batch_dims:0",
        "Gemm": "B:constant",
        "GridSample": "X:rank4 mode:linear,bilinear",
        "Pow": "T=float32 T1=float32",
        "Range": "T=int32,float16,float32",
        "Slice": "starts:constant ends:constant axes:constant steps:constant",
        "Split": "split:constant",
    },
)
MAKERS = {"tensorrt": TENSORRT, "coreml": CORE_ML}

# TensorRT narrows float64 by itself.
TYPES = {"FP32": "float32,float64", "FP16": "float16", "BF16": "bfloat16", "BOOL": "bool"}
TYPES |= {"INT32": "int32", "INT64": "int64", "UINT8": "uint8"}
QUANTISED = "int8,int4,float8_e4m3fn,float4_e2m1fn"
# Their column of types is not about the first input.
OTHER_TYPES = {"BlackmanWindow", "ConstantOfShape", "HammingWindow", "HannWindow", "If", "Loop"}
OTHER_TYPES |= {"NonZero", "RandomNormal", "RandomUniform", "Scan", "Where"}
# The parser takes these too.
MORE_TYPES = {"Clip": ["INT32", "INT64"]}


def tensorrt_types(operator: str, cell: str) -> str:
    if operator == "DequantizeLinear":
        return f"*={QUANTISED}"
    words = [word.strip() for word in cell.split(",")] + MORE_TYPES.get(operator, [])
    types = ",".join(TYPES[word] for word in words if word in TYPES)
    if operator == "QuantizeLinear":
        # The result's variable is T2 before opset 23, and T3 from then on.
        return f"*={types} T2={QUANTISED},{types} T3={QUANTISED}"
    return "" if operator in OTHER_TYPES else f"*={types}"


def lines_of(maker: Maker, table: str) -> Iterator[str]:
    yield f"# Written by packaging/targets/from_table.py from {maker.source}."
    yield "version 2"
    yield from maker.header
    for row in table.splitlines():
        cells = [cell.strip() for cell in row.split("|")[1:]]
        if maker is TENSORRT and len(cells) > 2 and cells[1] == "Y" and cells[0] != "Constant":
            operator, types = cells[0], tensorrt_types(cells[0], cells[2])
        elif maker is CORE_ML and cells and re.fullmatch(r"[a-z.]+:\w+", cells[0]):
            name = cells[0].removeprefix("ai.onnx:").replace(":", ".")
            operator, types = name.replace("Argmax", "ArgMax"), ""
        else:
            continue
        yield " ".join(f"{operator} {types} {maker.limits.get(operator, '')}".split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=MAKERS)
    parser.add_argument("table", type=Path, help="the maker's Markdown file")
    options = parser.parse_args()
    lines = lines_of(MAKERS[options.target], options.table.read_text())
    (TARGETS / f"{options.target}.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()

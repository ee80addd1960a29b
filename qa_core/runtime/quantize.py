"""A torch module as int8 ONNX, checked against the original."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model

from qa_core.errors import ThreadQAError
from qa_core.runtime.session import Session

MIN_CORRELATION = 0.97


def export_int8(
    graph: torch.nn.Module, examples: Sequence[Mapping[str, np.ndarray]], transformer: bool = True
) -> bytes:
    """`examples` are inputs of several lengths, named and ordered as the module's arguments, each 1 x tokens."""
    graph = graph.eval().cpu()
    inputs = [tuple(map(torch.from_numpy, example.values())) for example in examples]
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"), torch.no_grad():
        full, small = Path(scratch, "full.onnx"), Path(scratch, "int8.onnx")
        names = list(examples[0])
        axes = {name: {1: "tokens" if transformer else f"{name}_tokens"} for name in names}
        torch.onnx.export(graph, inputs[0], full, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
        if transformer:
            fusions = FusionOptions("bert")
            fusions.enable_skip_layer_norm = False  # see `Session`
            optimize_model(str(full), "bert", opt_level=0, optimization_options=fusions).save_model_to_file(str(full))
        quantize_dynamic(
            full,
            small,
            op_types_to_quantize=None if transformer else ["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,  # full-range weights saturate on x86 without VNNI, and replicas may differ
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        model = small.read_bytes()
        expected = np.concatenate([graph(*tensors)[0].numpy().ravel() for tensors in inputs])
    session = Session(model, threads=1)
    found = np.concatenate([session.run(example)[0].ravel() for example in examples])
    correlation = np.corrcoef(expected, found)[0, 1]
    if not correlation >= MIN_CORRELATION:
        raise ThreadQAError(
            f"Its int8 form strays from the original (correlation {correlation:.3f}). Use another model."
        )
    return model

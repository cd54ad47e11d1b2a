"""Export the example with AIMET. Needs aimet-onnx (made with 2.42); the tests do not run this.

Writes model.onnx and model.encodings as AIMET exports them, inputs.npz with samples that were
kept out of calibration, and expected.npz with AIMET's simulation of those. The weights are random.
"""

from __future__ import annotations

from pathlib import Path

import aimet_onnx
import numpy as np
import onnx

FOLDER = Path(__file__).parent
IMAGE = (1, 3, 16, 16)

NETWORK = """
<ir_version: 8, opset_import: ["" : 13]>
tiny (float[1,3,16,16] image) => (float[1,10] scores) {
  stem = Conv<pads = [1,1,1,1]>(image, stem_weight)
  normed = BatchNormalization(stem, gamma, beta, mean, variance)
  active = Relu(normed)
  pooled = MaxPool<kernel_shape = [2,2], strides = [2,2]>(active)
  mixed = Conv(pooled, mix_weight, mix_bias)
  gate = Sigmoid(mixed)
  gated = Mul(pooled, gate)
  average = GlobalAveragePool(gated)
  features = Flatten(average)
  product = MatMul(features, head_weight)
  scores = Add(product, head_bias)
}
"""


def network(random: np.random.Generator) -> onnx.ModelProto:
    weights = {
        "stem_weight": random.normal(0, 0.3, (8, 3, 3, 3)),
        "gamma": random.uniform(0.5, 1.5, 8),
        "beta": random.normal(0, 0.3, 8),
        "mean": random.normal(0, 0.3, 8),
        "variance": random.uniform(0.5, 2, 8),
        "mix_weight": random.normal(0, 0.3, (8, 8, 1, 1)),
        "mix_bias": random.normal(0, 0.3, 8),
        "head_weight": random.normal(0, 0.5, (8, 10)),
        "head_bias": random.normal(0, 0.3, 10),
    }
    model = onnx.parser.parse_model(NETWORK)
    for name, numbers in weights.items():
        tensor = onnx.numpy_helper.from_array(numbers.astype(np.float32), name)
        model.graph.initializer.append(tensor)
    return model


def main() -> None:
    random = np.random.default_rng(0)
    model = network(random)
    images = random.normal(size=(66, *IMAGE)).astype(np.float32)
    calibration, held_out = images[:64], images[64:]
    simulation = aimet_onnx.QuantizationSimModel(
        model, param_type="int8", activation_type="int16", config_file="htp_v73"
    )
    simulation.compute_encodings([{"image": image} for image in calibration])
    scores = [simulation.session.run(None, {"image": image})[0] for image in held_out]
    simulation.export(str(FOLDER), "model", encoding_version="1.0.0")
    onnx.save(onnx.load(FOLDER / "model.onnx"), FOLDER / "model.onnx")  # with its weights inside
    (FOLDER / "model.data").unlink()
    np.savez(FOLDER / "inputs.npz", image=held_out)
    np.savez(FOLDER / "expected.npz", scores=np.stack(scores))


if __name__ == "__main__":
    main()

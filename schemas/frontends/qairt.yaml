# The commands come from the SDK's manuals, and were not run.
version: 1
frontend: qairt

facts:
  - id: opset-ceiling
    says: The converter reads opsets up to 21.
    max_opset: 21
    evidence: {level: assumed, source: "QAIRT 2.3x is believed to pin onnx 1.16; 2.47 pins 1.19, but warns on op versions that it does not list"}

  - id: spelled-rms-norm
    says: The converter fuses the ops that spell an RMSNorm, which needs no opset above 21.
    ops: [RMSNormalization]
    spelled_out: true
    evidence: {level: documented, source: "nodes named rms_norm_* in published output of the converter"}

commands:
  - qairt-converter -i {model} -o {stem}.dlc --onnx_skip_simplification --target_backend HTP

overrides_commands:
  - qairt-converter -i {model} -o {stem}.dlc --quantization_overrides {stem}.encodings --onnx_skip_simplification --target_backend HTP
  - qairt-quantizer --input_dlc {stem}.dlc --output_dlc {stem}_quantized.dlc --enable_float_fallback --bias_bitwidth 32

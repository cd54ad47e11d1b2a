# The commands come from the SDK's manuals, and were not run.
version: 1
frontend: snpe

facts:
  - id: opset-ceiling
    says: The converter reads opsets up to 21.
    max_opset: 21
    evidence: {level: assumed, source: "SNPE 2.3x is believed to pin onnx 1.16"}

  - id: spelled-rms-norm
    says: The converter has no RMSNormalization, and fuses the ops that spell one.
    ops: [RMSNormalization]
    spelled_out: true
    evidence: {level: documented, source: "nodes named rms_norm_* in published output of the converter"}

commands:
  - snpe-onnx-to-dlc -i {model} -o {stem}.dlc --no_simplification --preserve_io layout
  - &quantize snpe-dlc-quant --input_dlc {stem}.dlc --output_dlc {stem}_quantized.dlc --override_params --bias_bitwidth 32 --act_bitwidth {bits} --float_fallback --float_bitwidth 16
  - &prepare snpe-dlc-graph-prepare --input_dlc {stem}_quantized.dlc --output_dlc {stem}_htp.dlc --htp_socs {soc}

overrides_commands:
  - snpe-onnx-to-dlc -i {model} -o {stem}.dlc --quantization_overrides {stem}.encodings --no_simplification --preserve_io layout
  - *quantize
  - *prepare

# ONNX Runtime's QNN execution provider. The command comes from its manual, and was not run.
version: 1
frontend: ort-qnn

facts:
  - id: opset-ceiling
    says: The provider reads opsets up to 25.
    max_opset: 25
    evidence: {level: observed, source: "opsets 22 to 25 gave the results of opset 21"}

commands:
  - onnxruntime_perf_test -e qnn -i backend_type|htp -I -r 1 {model}
